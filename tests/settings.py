"""The site's settings, in a data folder that lasts as long as the test run.

POSIBOARD_TEST_DATABASE_URL runs the suite on PostgreSQL.
"""

import atexit
import os
import shutil
import tempfile

_folder = tempfile.mkdtemp(prefix="posiboard-tests-")
atexit.register(shutil.rmtree, _folder, ignore_errors=True)
for _name in ("BROKER_URL", "URL", "TOKEN", "EMAIL_URL", "STORAGE_URL"):
    os.environ.pop(f"POSIBOARD_{_name}", None)
os.environ["POSIBOARD_DATA_DIR"] = _folder
os.environ["POSIBOARD_DATABASE_URL"] = os.environ.get("POSIBOARD_TEST_DATABASE_URL", "")

from posiboard.settings import *  # noqa: E402, F403
from posiboard.settings import DATA_DIR, DATABASES  # noqa: E402

# A command that a test starts must not find the tests' own database.
del os.environ["POSIBOARD_DATABASE_URL"]
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # A file, as threads and their locks behave differently on a database in memory.
    DATABASES["default"]["TEST"] = {"NAME": DATA_DIR / "test.sqlite3"}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# Looks for a static file when it is asked for, and not for all of them with each new test client.
WHITENOISE_AUTOREFRESH = True
