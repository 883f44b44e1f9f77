"""Reading a shell's command line with bash's grammar. Its modules are slow to import."""

WRITERS = ("rm", "mv", "cp", "sed", "perl", "tee", "dd", "touch", "truncate", "unlink", "shred")
MAY_WRITE = rf">|\b(?:{'|'.join(WRITERS)})\b"  # `writes.py` finds nothing in a line without this


def program_name(word: str) -> str:
    """A program's name, without its folder or the ending that Windows gives it."""
    name = word.replace("\\", "/").rpartition("/")[2]
    return name[:-4] if name.lower().endswith((".exe", ".cmd", ".bat")) else name
