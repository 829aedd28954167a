"""The default revision's encodings."""

from ptosim.engine.revisions import DEFAULT

decode, encode = DEFAULT.encodings.decode, DEFAULT.encodings.encode
field, form_of = DEFAULT.encodings.field, DEFAULT.encodings.form_of
