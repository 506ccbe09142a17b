"""What the readers of text share: spans that can be read apart, and doubts about the encoding."""

import copy
import re
from collections.abc import Sequence

from rocsolid.results.errors import InputError, joined, option, quoted
from rocsolid.results.language import tr
from rocsolid.results.report import warning
from rocsolid.tables.formats.encodings import TITLES, Guess, guess_legacy
from rocsolid.tables.formats.reader import TableReader
from rocsolid.tables.formats.streams import Text
from rocsolid.tables.vocabulary import parse_name

_OTHERS = tr("cp949 for Korean, big5 for Traditional Chinese or cp1251 for Russian")


class TextReader(TableReader):
    """A table that is read from a Text, a chunk at a time."""

    _quotes_cells = False

    def _begin(self, text: Text) -> None:
        self.name, self.text, self.notes = text.name, text, []
        if text.guessed:
            self._note_guess(text.guess)
        elif text.guess.encoding != "utf-8":
            self.note(tr("The text is in {encoding}.", encoding=_title(text.guess)))

    def _note_guess(self, guess: Guess) -> None:
        self.note(
            tr(
                "The text is taken to be in {encoding}; {option} overrides that.",
                encoding=_title(guess),
                option=option("encoding"),
            )
        )

    def split(self, rows: int) -> Sequence[TableReader]:
        parts = []
        for span in self.text.spans(self._quotes_cells):
            parts.append(part := copy.copy(self))
            part.text = span
        return parts

    def decode(self, cells: Sequence[bytes], column: str) -> list[str]:
        guess, guessed = self.text.guess, self.text.guessed
        texts = [cell.decode(errors="replace") for cell in cells]
        if self.text.all_ascii and any("\ufffd" in text for text in texts):
            # The encoding first shows here, beyond the start of the file.
            guess, guessed = guess_legacy(b"\n".join(cells)), True
            texts = [cell.decode(guess.encoding, "replace") for cell in cells]
            self._note_guess(guess)
        unclear = [t for t in texts if "\ufffd" in t or (guess.rivals and not t.isascii())]
        if unclear:
            choices = [option("encoding", name) for name in (guess.encoding, *guess.rivals)]
            fix = joined(choices, "or") if guess.rivals else option("encoding")
            raise InputError(
                f"Cannot tell the encoding of {self.name}: column {quoted(column)} holds "
                f"{quoted(unclear[0])}, read as {_title(guess)}. Name it with {fix}. Others are "
                f"{_OTHERS}."
            )
        word = next((text for text in texts if not text.isascii()), None)
        if guessed and word and not self._confirms_guess():
            message = tr(
                "{file} is not UTF-8, and was guessed to be {encoding}, which gives {word}. If "
                "that is right, confirm it with {option}. If it is garbled, name another, such as "
                "{others}.",
                file=self.name,
                encoding=_title(guess),
                word=quoted(word),
                option=option("encoding", guess.encoding),
                others=_OTHERS,
            )
            self.warn(warning("guessed-encoding", message, encoding=guess.encoding))
        return texts

    def _confirms_guess(self) -> bool:
        """Whether a name spells a known word beyond ASCII, as no garbled text would."""
        return any(parse_name(re.sub(r"[\0-\x7f]+", " ", name)).is_role for name in self.names)


def _title(guess: Guess) -> str:
    return TITLES.get(guess.encoding, guess.encoding.upper())
