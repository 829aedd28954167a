"""Spellings of the revisions that ptosim does not serve. It finds the rest by trying them."""

import re

OLDER = "is from an older revision of the ISA than 0.58.5"
_NEWER = "is from a newer revision of the ISA, 0.59.1, which is not implemented"

OTHER_REVISION = "load.other-revision"
"""The id of the warning."""

# Neither is compiled before a line is refused.
_OLDER = r"""(?x) tsize | b\.(?:text|arg|iod|ioti|attr|eq|ne|ltu?|geu?) | c\.b\.(?:ios|dim)
    | [lv]\.(?!bst)[a-z].* | u?int(?:8|16|32|64)
    | bstart\.(?:tma|par|[vm]par|[vm]seq|fixp)
    | (?:bstart\.)?(?:tfillpad|ttrans|tpart(?:add|mul|max|min|argmax|argmin)|acccvt|tadds?c|tsubs?c
      |talloc|tfree|taxpy|t(?:de)?interleave|tfmods?|tgatherb|t[lp]relu|tpop|tpush|treshape|trandom
      |tsort32|tstore\.spart|tmov\.(?:l2s|s2l).*)"""
_UNSERVED = r"(?x) (?:bstart\.)?tstore\.atomic.* | [a-z.]+\.(?:private|intra|inter)"


def other_revision(word: str) -> str | None:
    """What to say of a lower-case word that only such a revision spells."""
    if re.fullmatch(_OLDER, word):
        return OLDER
    return _NEWER if re.fullmatch(_UNSERVED, word) else None
