"""A plain text as a web page, an e-book, a Word document or a Project Gutenberg file.

Each function takes paragraphs with a blank line between them, and returns a file's bytes.
"""

import html
import io
import zipfile

import docx

LICENCE = "You may copy this electronic work under the usual terms of the full licence."


def _paragraphs(text):
    return [" ".join(paragraph.split()) for paragraph in text.split("\n\n") if paragraph.strip()]


def as_html(text, language="en", head=""):
    body = "\n".join(f"<p>{html.escape(paragraph)}</p>" for paragraph in _paragraphs(text))
    return (
        f'<!DOCTYPE html>\n<html xmlns="http://www.w3.org/1999/xhtml" lang="{language}"><head>'
        f'<meta charset="utf-8"/>{head}<title>A short title</title><style>p {{ font: bold serif }}</style>'
        f"</head><body><nav>Main menu</nav>\n{body}</body></html>"
    ).encode()


def zipped(parts):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content, zipfile.ZIP_STORED if name == "mimetype" else None)
    return packed.getvalue()


def as_epub(text, language="en", metadata="", more=None):
    """Two chapters, whose names and manifest run against the reading order, and a table of contents."""
    paragraphs = _paragraphs(text)
    half = (len(paragraphs) + 1) // 2
    contents = (
        '<package xmlns="http://www.idpf.org/2007/opf" xmlns:opf="http://www.idpf.org/2007/opf" '
        'version="3.0"><metadata xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:title>A tale</dc:title>'
        f"<dc:language>{language}</dc:language>{metadata}</metadata><manifest>"
        '<item id="nav" href="nav.xhtml" properties="nav" media-type="application/xhtml+xml"/>'
        '<item id="two" href="text/a.xhtml" media-type="application/xhtml+xml"/>'
        '<item id="one" href="text/z%20z.xhtml" media-type="application/xhtml+xml"/></manifest>'
        '<spine><itemref idref="nav"/><itemref idref="one"/><itemref idref="two"/></spine></package>'
    )
    return zipped(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<container xmlns="urn:oasis:names:tc:opendocument:xmlns:container">'
            '<rootfiles><rootfile full-path="book/content.opf"/></rootfiles></container>',
            "book/content.opf": contents,
            "book/nav.xhtml": as_html("The first chapter"),
            "book/text/a.xhtml": as_html("\n\n".join(paragraphs[half:]), language),
            "book/text/z z.xhtml": as_html("\n\n".join(paragraphs[:half]), language),
        }
        | (more or {})
    )


def as_docx(text, markup=""):
    """Each paragraph is cut into two runs, as Word cuts words. `markup` is added to the body."""
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "A running head"
    for paragraph in _paragraphs(text):
        document.add_paragraph(paragraph[:6]).add_run(paragraph[6:]).italic = True
    if markup:
        namespace = docx.oxml.ns.nsdecls("w")
        document.element.body.extend(docx.oxml.parse_xml(f"<w:body {namespace}>{markup}</w:body>"))
    packed = io.BytesIO()
    document.save(packed)
    return packed.getvalue()


def in_gutenberg_wrapper(text, language="English"):
    """Returns text, not bytes, so that it can be written in any of the formats above."""
    return (
        "The Project Gutenberg EBook of A Tale\n\nThis free book has almost no restrictions.\n\n"
        f"Title: A Tale\n\nRelease Date: June 5, 2008 [EBook #1661]\n\nLanguage: {language}\n\n"
        "*** START OF THIS PROJECT GUTENBERG EBOOK A TALE ***\n\nProduced by kind volunteers\n\n"
        f"{text}\n\nEnd of the Project Gutenberg EBook of A Tale\n\n"
        f"*** END OF THIS PROJECT GUTENBERG EBOOK A TALE ***\n\n{LICENCE}\n"
    )
