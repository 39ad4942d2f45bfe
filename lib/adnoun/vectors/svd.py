"""Truncated singular value decompositions. That of a sparse matrix is by shifted subspace iteration.

Three things make it quicker than the usual randomised SVD at the same accuracy. It starts from the
heaviest columns, which in word counts already span most of the answer. Each step is shifted by
half of its smallest eigenvalue estimate, which damps the long flat tail of the spectrum. And only the
matrix's shorter side is ever orthonormalised.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import linalg
from scipy.sparse import csr_array

from adnoun.core.compiled import aligned_zeros, kernel

_STEPS = 4
_JITTER = 1e-4
_SPARE_COLUMNS = 16
# Columns multiplied at a time: few enough for their rows to stay in the processor's cache.
_PANEL = 64

Matrix = NDArray[np.floating]  # always float32


def scaled_left_vectors(matrix: csr_array, rank: int) -> tuple[Matrix, Matrix]:
    """U·S and S of the `rank` largest singular values, largest first; fewer if the matrix has fewer."""
    is_tall = matrix.shape[0] >= matrix.shape[1]
    transposed = matrix.T.tocsr()
    tall, wide = (matrix, transposed) if is_tall else (transposed, matrix)

    width = -(-(rank + _SPARE_COLUMNS) // _PANEL) * _PANEL
    is_small = tall.shape[1] <= width
    basis = np.eye(tall.shape[1], dtype=np.float32) if is_small else _leading_subspace(tall, wide, width)

    image = _times(tall, basis)
    squares, rotation = _largest_eigenpairs(image)
    singular, rotation = np.sqrt(squares[:rank]), rotation[:, :rank]
    scaled = image @ rotation
    return (scaled if is_tall else _times(wide, scaled) / singular), singular


def dense_projection(rows: Matrix, rank: int) -> Matrix:
    """V/√S of a dense matrix, by plain randomised SVD: ``rows @ result`` is U·√S, for further rows too."""
    span = np.random.default_rng(0).standard_normal((rows.shape[1], rank + 20), np.float32)
    for _ in range(2):
        span = np.linalg.qr(rows.T @ (rows @ span))[0]
    projected = rows @ span
    squares, rotation = np.linalg.eigh(projected.T @ projected)
    return span @ rotation[:, -rank:] / np.maximum(squares[-rank:], 1e-6) ** 0.25


def _leading_subspace(tall: csr_array, wide: csr_array, width: int) -> Matrix:
    """Orthonormal columns that nearly span the leading right singular vectors of `tall`."""
    heaviest = np.argsort(-wide.power(2).sum(axis=1), kind="stable")[:width]
    start = _times(wide, wide[heaviest].T.toarray(order="C"))
    # A little noise reaches the words that share no context with those columns.
    start += (np.random.default_rng(0).random(start.shape, np.float32) - 0.5) * (start.mean() / 2)
    basis = _nearly_orthonormal(start)
    for _ in range(_STEPS):
        product = _times(wide, _times(tall, basis))
        product -= np.einsum("ij,ij->j", basis, product).min() / 2 * basis
        basis = _nearly_orthonormal(product)
    values, vectors = _largest_eigenpairs(basis)
    return basis @ (vectors / np.sqrt(values))


def _nearly_orthonormal(columns: Matrix) -> Matrix:
    """QR by Cholesky's method, in place. The jitter lets dependent columns fade instead of failing."""
    gram = (columns.T @ columns).astype(np.float64)
    gram += np.diag(_JITTER * gram.diagonal() + 1e-30)
    inverse, _ = linalg.lapack.dtrtri(linalg.cholesky(gram, lower=True, check_finite=False), lower=True)
    return linalg.blas.strmm(1, inverse, columns.T, lower=True, overwrite_b=True).T


def _largest_eigenpairs(columns: Matrix) -> tuple[Matrix, Matrix]:
    """The eigenpairs of the columns' Gram matrix, largest first, less those that are only rounding."""
    values, vectors = linalg.eigh(columns.T @ columns, driver="evd", check_finite=False)
    kept = np.flatnonzero(values > 1e-5 * values[-1])[::-1]
    return values[kept], vectors[:, kept]


def _times(sparse: csr_array, dense: Matrix) -> Matrix:
    width = dense.shape[1]
    product = np.empty((sparse.shape[0], width), np.float32)
    panel = aligned_zeros(len(dense), _PANEL)
    # Unsigned, so that numba does not test each index for counting from the end.
    starts, columns = sparse.indptr.astype(np.uint64), sparse.indices.astype(np.uint32)
    for first in range(0, width, _PANEL):
        panel[:, : width - first] = dense[:, first : first + _PANEL]
        _multiply_panel(starts, columns, sparse.data, panel, product, first)
    return product


@kernel(fastmath=True)
def _multiply_panel(
    starts: NDArray, columns: NDArray, values: NDArray, panel: Matrix, product: Matrix, first: int
) -> None:
    """Fill `product`'s columns from `first` on with a CSR matrix times `panel`, four entries at a time."""
    total = np.empty(_PANEL, np.float32)
    for row in range(len(starts) - 1):
        total[:] = 0
        end = starts[row + 1]
        whole = end - (end - starts[row]) % np.uint64(4)
        for at in range(starts[row], whole, 4):
            a, b, c, d = columns[at], columns[at + 1], columns[at + 2], columns[at + 3]
            wa, wb, wc, wd = values[at], values[at + 1], values[at + 2], values[at + 3]
            for j in range(_PANEL):
                total[j] += wa * panel[a, j] + wb * panel[b, j] + wc * panel[c, j] + wd * panel[d, j]
        for at in range(whole, end):
            a, wa = columns[at], values[at]
            for j in range(_PANEL):
                total[j] += wa * panel[a, j]
        for j in range(min(_PANEL, product.shape[1] - first)):
            product[row, first + j] = total[j]
