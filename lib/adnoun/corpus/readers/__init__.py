"""The readers. Each cuts a file into passages quickly, and a tagged format's also parses them later.

formats                     the way in: `read_source` and `parse_passage`
detection, refused          which format a file is in, and the kinds of file that are not read
text, pages, books, rows    raw text: plain; HTML and Markdown; EPUB and DOCX; JSON Lines and tables
gutenberg, headers          removing Project Gutenberg's header and licence; metadata at the top of a text
conllu, trees, tagged       CoNLL; bracketed trees; word/TAG
vertical, columns           a word a line, and which column holds what
xml, tei_header, tei_text   TEI and the BNC
pieces, elements, tidying   shared: cutting a stream, documents in markup, and mending parsed tokens
"""
