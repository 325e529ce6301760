"""The teacher's secret, and the browsers that have shown it."""

import hmac
import os
import secrets

from sentemb_core.classroom.records import ClassRecords
from sentemb_core.errors import user_error
from sentemb_core.runtime.digest import digest

PARAMETER = "teacher"  # the query parameter of the teacher's link
SECRET_VARIABLE = "SENTEMB_TEACHER_SECRET"
_SHORTEST_SECRET = 16


def chosen_secret() -> str:
    """The secret that the operator has chosen, or "" for none. Raises `SentembError` if it is easy to guess."""
    secret = os.environ.get(SECRET_VARIABLE, "").strip()
    if 0 < len(secret) < _SHORTEST_SECRET:
        raise user_error("class.short_secret", variable=SECRET_VARIABLE, least=_SHORTEST_SECRET)
    return secret


class Teachers:
    """A browser stays a teacher's until it signs out, or until the secret is changed."""

    def __init__(self, records: ClassRecords) -> None:
        self._records = records

    def secret(self) -> str:
        """The operator's secret, or else a random one that lasts as long as the class's records."""
        if chosen := chosen_secret():
            return chosen
        with self._records.reading() as tables:
            if found := tables.execute("SELECT value FROM settings WHERE name = 'secret'").fetchone():
                return str(found[0])
        with self._records.writing() as tables:  # another server on the same folder may come first
            tables.execute("INSERT OR IGNORE INTO settings VALUES ('secret', ?)", [secrets.token_hex(16)])
        return self.secret()

    def sign_in(self, owner: str, given: str) -> None:
        """Raises `SentembError` if the secret is wrong."""
        expected = digest([self.secret()])
        if not hmac.compare_digest(digest([given]), expected):
            raise user_error("class.wrong_secret")
        with self._records.writing() as tables:
            tables.execute("INSERT OR REPLACE INTO teachers VALUES (?, ?)", [owner, expected])

    def sign_out(self, owner: str) -> None:
        with self._records.writing() as tables:
            tables.execute("DELETE FROM teachers WHERE owner = ?", [owner])

    def includes(self, owner: str) -> bool:
        with self._records.reading() as tables:
            found = tables.execute("SELECT secret_digest FROM teachers WHERE owner = ?", [owner]).fetchone()
        return bool(found) and found[0] == digest([self.secret()])
