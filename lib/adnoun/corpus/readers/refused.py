"""Files that are not read, known by their first bytes or their suffix, so that none passes for plain text."""

import re

from adnoun.core.errors import UserError

_SUFFIXES = {
    "a PDF file": "pdf",
    "an RTF file": "rtf rtfd",
    "an old Word or Office file": "doc dot ppt wps wpd",
    "an OpenDocument file": "odt fodt ott odp sxw",
    "a Pages or PowerPoint file": "pages pptx",
    "an e-book in a format other than EPUB": "mobi azw azw3 kfx fb2 lit djvu chm",
    "a PostScript file": "ps eps",
    "a LaTeX file": "tex",
    "an e-mail or a web archive": "eml msg mbox mht mhtml webarchive warc",
    "a file of subtitles or speech codes": "srt vtt cha textgrid",
    "an image": "jpg jpeg png gif tif tiff bmp webp svg heic jp2 ico",
    "a recording": "mp3 wav flac ogg m4a mp4 avi mov mkv",
    "a program or a style sheet": "py js css ipynb exe dll",
    "an archive that is not opened here": "7z rar zip tar tgz",
}
_KIND_OF_SUFFIX = {suffix: kind for kind, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
_STARTS = {
    "a PDF file": rb"\s*%PDF-\d",
    "an RTF file": rb"\s*\{\\rtf",
    "an old Word or Office file": rb"\xd0\xcf\x11\xe0|\xffWPC",
    "an OpenDocument file": rb"PK\x03\x04.{26}mimetypeapplication/vnd\.oasis",
    "an e-book in a format other than EPUB": rb".{60}BOOKMOBI|AT&TFORM",
    "a PostScript file": rb"%!PS",
    "a LaTeX file": rb"\s*(?:%[^\n]*\n\s*)*\\documentclass",
    "an e-mail or a web archive": rb"MIME-Version:|From: <Saved by|WARC/\d|bplist0",
    "a file of subtitles or speech codes": rb"WEBVTT|1\r?\n\d\d:\d\d:\d\d,\d+ -->|@UTF8\s|@Begin\s",
    "an image": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\x00|MM\x00\*|RIFF....WEBP",
    "a recording": rb"ID3[\x02-\x04]|RIFF....WAVE|fLaC\x00|OggS\x00|\x00...ftyp",
    "a compressed file without its suffix": rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd",
    "an archive that is not opened here": rb"7z\xbc\xaf|Rar!\x1a",
}
_START = re.compile(rb"(?:\xef\xbb\xbf)?(?:(" + rb")|(".join(_STARTS.values()) + rb"))", re.DOTALL)


def kind_by_start(start: bytes) -> str | None:
    match = _START.match(start, 0, 1024)
    return list(_STARTS)[match.lastindex - 1] if match and match.lastindex else None


def kind_by_suffix(suffix: str) -> str | None:
    return _KIND_OF_SUFFIX.get(suffix)


def refusal(label: str, kind: str) -> UserError:
    cure = (
        "Unpack it"
        if "archive that" in kind or "compressed" in kind
        else "Save its text as plain text, HTML or DOCX"
    )
    return UserError(f"{label} is {kind}, which adnoun does not read. {cure}, or add it to corpus.exclude.")
