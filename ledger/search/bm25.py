"""The term-frequency half of BM25, from rank-bm25."""

import numpy
from rank_bm25 import BM25Okapi


class Scorer:
    """Scores one term in chosen documents: about 1 for one mention in a document of average length.

    Okapi's own IDF is zero or negative for a match among one or two documents, so the caller supplies its own.
    """

    def __init__(self, documents: list[list[str]]) -> None:
        # rank-bm25 divides by the number of distinct terms.
        self._model = BM25Okapi(documents, k1=0.6, b=0.3) if any(documents) else None
        if self._model:
            self._model.idf = dict.fromkeys(self._model.idf, 1.0)
            # It would otherwise convert the list again for each query.
            self._model.doc_len = numpy.array(self._model.doc_len)

    def scores(self, term: str, positions: list[int]) -> list[float]:
        if self._model is None or term not in self._model.idf:
            return [0.0] * len(positions)
        return list(self._model.get_batch_scores([term], positions))
