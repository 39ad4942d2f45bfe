import pytest

from adnoun.core.errors import NotEnoughData
from adnoun.counts.languages import refuse_other_texts


def test_a_chaining_study_bears_only_a_few_texts_in_another_language():
    refuse_other_texts({"fr": 95, "en": 5}, "fr")
    with pytest.raises(NotEnoughData, match=r"several languages \(sentences: 94 fr, 6 en\)"):
        refuse_other_texts({"fr": 94, "en": 6}, "fr")
