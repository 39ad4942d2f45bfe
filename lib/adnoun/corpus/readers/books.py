"""EPUB and DOCX: zip files of XHTML and of Word's XML."""

import io
import posixpath
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from lxml import etree

from adnoun.core.errors import UserError
from adnoun.core.years import year_in_header
from adnoun.corpus.fields import language_code
from adnoun.corpus.readers.pages import MAX_BYTES, before_e_books, decode_page, read_page, read_whole
from adnoun.corpus.readers.refused import refusal
from adnoun.corpus.readers.text import in_pieces, of_file
from adnoun.corpus.records import Layout, Passage, Source
from adnoun.settings.corpus import CorpusSettings

_EVENT = "{http://www.idpf.org/2007/opf}event"
_WORD_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Ruby, formulas, formatting, and text boxes, whose paragraphs are read in their own right.
_WORD_SKIPPED = {"rt", "oMath", "pPr", "rPr", "txbxContent"}


class _Package:
    """The parts of a zip file. All that is read from it counts towards one limit."""

    def __init__(self, source: Source, kind: str) -> None:
        self.label, self.kind, self.room = source.label, kind, MAX_BYTES
        try:
            self.zip = zipfile.ZipFile(io.BytesIO(read_whole(source)))
        except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
            raise self.broken(error) from None
        self.names = {name.lower(): name for name in self.zip.namelist()}

    def broken(self, cause: object) -> UserError:
        return UserError(
            f"{self.label} is not a whole {self.kind} file: {cause}. "
            "Get a new copy, or add it to corpus.exclude."
        )

    def read(self, name: str) -> bytes:
        if name.lower() not in self.names:
            raise self.broken(f"it lacks {name}")
        entry = self.zip.getinfo(self.names[name.lower()])
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # as both standards demand
            raise self.broken(f"{name} is packed in an unusual way")
        self.room -= entry.file_size
        if self.room < 0:
            raise UserError(
                f"{self.label} unpacks to over {MAX_BYTES >> 20} MB. Split it, or save it as plain text."
            )
        try:
            with self.zip.open(entry) as stream:
                return stream.read(entry.file_size + 1)
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
            raise self.broken(error) from None

    def xml(self, name: str) -> Any:
        parser = etree.XMLParser(
            resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
        )
        try:
            return etree.fromstring(self.read(name), parser)
        except etree.XMLSyntaxError as error:
            raise self.broken(f"{name}: {error.msg}") from None


def _described(name: str, properties: Any, date: str = "") -> Passage:
    """A document with what its Dublin Core elements say."""
    title, author, language = (
        " ".join(properties.findtext(f".//{{*}}{field}", "").split())
        for field in ("title", "creator", "language")
    )
    metadata = {field: value for field, value in (("title", title), ("author", author)) if value}
    return Passage(name, "", 1, date, metadata, language=language_code(language))


def cut(source: Source, layout: Layout, settings: CorpusSettings, counts: Counter[str]) -> Iterator[Passage]:
    package = _Package(source, layout.format.upper())
    if "meta-inf/container.xml" in package.names:
        file, text = _epub(package, source.name)
    elif "_rels/.rels" in package.names:
        file, text = _docx(package, source.name)
    else:
        raise refusal(source.label, "a zip file that is neither EPUB nor DOCX")
    yield from of_file(in_pieces(text), file, settings, counts)


def _epub(package: _Package, name: str) -> tuple[Passage, str]:
    """The chapters in the order of the spine, without the table of contents."""
    root = package.xml("META-INF/container.xml").find(".//{*}rootfile[@full-path]")
    if root is None:
        raise package.broken("it names no contents")
    contents = package.xml(root.get("full-path"))
    items = {item.get("id"): item for item in contents.iterfind(".//{*}item")}
    locked = set()
    if "meta-inf/encryption.xml" in package.names:
        references = package.xml("META-INF/encryption.xml").iterfind(".//{*}CipherReference")
        locked = {unquote(reference.get("URI", "")) for reference in references}
    chapters = []
    for identity in dict.fromkeys(entry.get("idref") for entry in contents.iterfind(".//{*}itemref")):
        if (item := items.get(identity)) is None:
            raise package.broken(f"it lacks the chapter {identity}")
        folder = posixpath.dirname(root.get("full-path"))
        path = posixpath.normpath(posixpath.join(folder, unquote(item.get("href", "").partition("#")[0])))
        if path in locked:
            raise refusal(package.label, "an EPUB file with copy protection")
        if "nav" not in item.get("properties", "").split() and not item.get("media-type", "").startswith(
            "image"
        ):
            try:
                chapters.append(read_page(decode_page(package.read(path), "utf-8"), package.label)[0])
            except UnicodeError:
                raise package.broken(f"{path} is not in the encoding that it declares") from None
    dates = [
        year_in_header(date.text or "")
        if "original" in date.get(_EVENT, "")
        else before_e_books(date.text or "")
        for date in contents.iterfind(".//{*}date")
    ]
    return _described(name, contents, min(filter(None, dates), default="")), "\n\n".join(chapters)


def _docx(package: _Package, name: str) -> tuple[Passage, str]:
    """The body as it reads with all changes accepted. Notes, comments and running heads are other parts."""
    parts = {
        link.get("Type", "").rpartition("/")[2]: link.get("Target", "").lstrip("/")
        for link in package.xml("_rels/.rels")
    }
    body = package.xml(parts.get("officeDocument", "word/document.xml")).find("{*}body")
    if body is None:
        raise refusal(package.label, "an Office file that is no Word document")
    etree.strip_elements(body, "{*}Fallback", "{*}del", "{*}moveFrom", with_tail=False)
    text = "\n\n".join(
        filter(None, ("".join(_word_text(paragraph)).strip() for paragraph in body.iter("{*}p")))
    )
    # Word's author and dates are those of whoever typed the file.
    properties = parts.get("core-properties", "")
    file = (
        _described(name, package.xml(properties))
        if properties.lower() in package.names
        else Passage(name, "", 1)
    )
    file.metadata.pop("author", None)
    return file, text


def _word_text(element: Any) -> Iterator[str]:
    for child in element.iterchildren("{*}*"):
        name = child.tag.rpartition("}")[2]
        if name == "t":
            yield child.text or ""
        elif name in _WORD_CHARACTERS:
            yield _WORD_CHARACTERS[name]
        elif name not in _WORD_SKIPPED and not (name == "r" and _is_hidden(child)):
            yield from _word_text(child)


def _is_hidden(run: Any) -> bool:
    vanish = run.find("{*}rPr/{*}vanish")
    return vanish is not None and not {"0", "false", "off"}.intersection(vanish.attrib.values())
