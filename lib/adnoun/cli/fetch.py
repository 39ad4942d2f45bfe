"""`fetch`."""

from adnoun.cli.options import Conf, Overrides


def fetch(conf: Conf, overrides: Overrides = None) -> None:
    """Download a study's shards, vectors, WordNet and jars ahead, for machines that compute offline."""
    from adnoun.io.cache import cache_folder
    from adnoun.pipeline.fetch import fetch_study
    from adnoun.settings import load_settings

    fetched = fetch_study(load_settings(conf, overrides or []))
    new = sum(fetched.values())
    print(f"Files fetched: {new:,}. Already there: {len(fetched) - new:,}. They are in {cache_folder()}.")
