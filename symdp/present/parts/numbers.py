"""Names that have moved."""

from symdp.present.parts.data import point_data
from symdp.present.parts.words import point_words

__all__ = ["point_data", "point_words"]
