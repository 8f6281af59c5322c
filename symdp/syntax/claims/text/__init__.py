"""From an answer to its tokens. ``markup`` is blanked, ``classifying`` finds the words, and ``layout`` the breaks."""
