"""Transformers that scikit-learn lacks. An experiment file uses them by their bare names."""

from reportgen.transformers.common_words import CommonWords
from reportgen.transformers.page_grid import PageGrid
from reportgen.transformers.plain_idf import PlainIdf
from reportgen.transformers.tag_ngrams import TagNgrams

__all__ = ["CommonWords", "PageGrid", "PlainIdf", "TagNgrams"]
