"""Spellings that belong to other revisions of the ISA."""

import re

OLDER = "is from an older revision of the ISA than 0.58.5"
NEWER = "is from a newer revision of the ISA than 0.58.5"

OTHER_REVISION = "load.other-revision"
"""The id of the warning."""

_OLDER = re.compile(
    r"""tsize | b\.(?:text|arg|iod|ioti|attr|eq|ne|ltu?|geu?) | c\.b\.(?:ios|dim)
    | [lv]\.(?!bst)[a-z].* | u?int(?:8|16|32|64)
    | bstart\.(?:tma|par|[vm]par|[vm]seq|fixp)
    | (?:bstart\.)?(?:tfillpad|ttrans|tpart(?:add|mul|max|min|argmax|argmin)|acccvt|tadds?c|tsubs?c
      |talloc|tfree|taxpy|t(?:de)?interleave|tfmods?|tgatherb|t[lp]relu|tpop|tpush|treshape|trandom
      |tsort32|tstore\.spart|tmov\.(?:l2s|s2l).*)""",
    re.VERBOSE,
)
_NEWER = re.compile(
    r""".*\.reuse | cube_(?:m16|m32|n8)(?:\.normal)? | cctrl\..* | execmaskpresent | predinv
    | (?:rcp)?e6m2 | (?:ohwi|oihw)2nk(?:\.normal)? | bstart\.timg2col | valid[kn] | totalk
    | (?:bstart\.)?(?:tgpr2t|tlea|tstore\.atomic.*
      |m(?:gather|scatter)[._](?:add|and|or|xor|max|min|inc|dec|exch|popc))""",
    re.VERBOSE,
)


def other_revision(word: str) -> str | None:
    """What to say of a lower-case word that only another revision spells."""
    return OLDER if _OLDER.fullmatch(word) else NEWER if _NEWER.fullmatch(word) else None
