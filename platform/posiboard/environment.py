"""Turns POSIBOARD_* variables into settings. A wrong one is named but not quoted, as it may be secret."""

import ipaddress
import os
from pathlib import Path
from typing import Any
from urllib.parse import SplitResult, parse_qsl, unquote, urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured

MEGABYTE = 1_000_000
_STARTTLS_PORTS = (25, 587)

#: Give up on a server that has vanished. `core.postgresql` has the server do the same for a client.
_KEEPALIVES = {
    "connect_timeout": 5,
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "keepalives_count": 3,
    "tcp_user_timeout": 25_000,
}
#: Left to itself, the pool would wait minutes between attempts to reach a server that was long down.
_POOL = {"min_size": 1, "max_size": 12, "timeout": 5, "reconnect_timeout": 4}


def text(name: str) -> str:
    return os.environ.get(f"POSIBOARD_{name}", "").strip()


def _setting_error(name: str, rule: str) -> ImproperlyConfigured:
    return ImproperlyConfigured(f"POSIBOARD_{name} must {rule}.")


def megabytes(name: str, default: int) -> int:
    """A size that is set in megabytes, as bytes."""
    value = text(name) or str(default)
    if not value.isdecimal() or not int(value):
        raise _setting_error(name, "be a whole number of megabytes")
    return int(value) * MEGABYTE


def url(name: str, *schemes: str) -> str:
    """A URL setting, or an empty text where it is not set."""
    if text(name):
        try:
            parts = urlsplit(text(name))
            parts.port  # noqa: B018  Raises if a password has cut the address short.
        except ValueError:
            raise _setting_error(
                name, "be a URL, with any / ? # or @ in its password percent-encoded"
            ) from None
        if parts.scheme not in schemes:
            raise _setting_error(name, f"start with {' or '.join(f'{scheme}://' for scheme in schemes)}")
    return text(name)


def site_url() -> str:
    parts = urlsplit(url("URL", "https", "http") or "http://127.0.0.1:8000")
    if not parts.hostname or parts.path.strip("/") or parts.query:
        raise _setting_error("URL", "name a host and no path, as in https://board.example.org")
    return f"{parts.scheme}://{parts.netloc.lower()}"


def trusted_proxies() -> list[str]:
    try:
        return [str(ipaddress.ip_network(each)) for each in text("TRUSTED_PROXIES").replace(",", " ").split()]
    except ValueError:
        raise _setting_error(
            "TRUSTED_PROXIES", "list addresses or networks, as in 127.0.0.1,10.0.0.0/8"
        ) from None


def database(data_dir: Path) -> dict[str, Any]:
    if not (address := url("DATABASE_URL", "postgres", "postgresql")):
        return sqlite(data_dir / "posiboard.sqlite3")
    given = environ.Env.db_url_config(address)
    if not given.get("NAME"):
        raise _setting_error("DATABASE_URL", "end with the name of a database")
    # The name that PostgreSQL's Docker image reads, so that one line of docker/.env serves both.
    if not given.get("PASSWORD") and "PGPASSWORD" not in os.environ:
        given["PASSWORD"] = os.environ.get("POSTGRES_PASSWORD", "")
    options = {**_KEEPALIVES, **given.get("OPTIONS", {}), "pool": _POOL}
    return {**given, "ENGINE": "posiboard.core.postgresql", "OPTIONS": options}


def sqlite(path: Path) -> dict[str, Any]:
    return {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": path,
        "CONN_MAX_AGE": None,
        "OPTIONS": {
            # SQLite ignores select_for_update, so each transaction takes the write lock at its start.
            "transaction_mode": "IMMEDIATE",
            "timeout": 30,
            # Each thread has a connection, so each keeps little, and the system caches the pages.
            "cached_statements": 8,
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA cache_size=-200",
        },
    }


def mail() -> dict[str, Any]:
    address = url("EMAIL_URL", *environ.Env.EMAIL_SCHEMES) or "dummymail://"
    config: dict[str, Any] = environ.Env.email_url_config(address)
    # django-environ takes smtps:// for STARTTLS, which is right only on the ports that are meant for that.
    if urlsplit(address).scheme == "smtps" and config["EMAIL_PORT"] not in _STARTTLS_PORTS:
        config |= {"EMAIL_USE_TLS": False, "EMAIL_USE_SSL": True}
    return config


def storage(data_dir: Path) -> dict[str, Any]:
    parts = urlsplit(url("STORAGE_URL", "s3", "file") or (data_dir / "files").as_uri())
    if parts.scheme == "s3":
        return {"BACKEND": "posiboard.core.s3.Bucket", "OPTIONS": _bucket(parts)}
    if parts.netloc or not parts.path.startswith("/"):
        raise _setting_error("STORAGE_URL", "give a folder's whole path, as in file:///srv/posiboard")
    modes = {"file_permissions_mode": 0o600, "directory_permissions_mode": 0o700}
    options = {"location": unquote(parts.path), **modes}
    return {"BACKEND": "posiboard.core.storage.DurableFolder", "OPTIONS": options}


def _bucket(parts: SplitResult) -> dict[str, str]:
    query = dict(parse_qsl(parts.query))
    if not parts.hostname or query.keys() - {"endpoint", "region"}:
        raise _setting_error("STORAGE_URL", "be like s3://KEY:SECRET@BUCKET/PREFIX?endpoint=URL&region=NAME")
    options = {
        "access_key": unquote(parts.username or ""),
        "secret_key": unquote(parts.password or ""),
        "bucket_name": parts.hostname,
        "location": unquote(parts.path).strip("/"),
        "endpoint_url": query.get("endpoint"),
        "region_name": query.get("region"),
    }
    return {name: value for name, value in options.items() if value}
