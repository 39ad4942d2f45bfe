"""A pretrained text encoder, which gives words vectors in their context, without PyTorch.

- `models` gets a model by name or from a folder, and keeps its converted copy in the cache.
- `conversion` writes that copy: the first layers, in 8 bits, for CTranslate2. `layers` holds them meanwhile.
- `encoding` opens it, and turns words in sentences into vectors. `pieces` is its tokenizer.
- `literalness` says from those vectors whether a use of a phrase is literal.
- `fitting` fits that classifier to labelled uses.
"""
