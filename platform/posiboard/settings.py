"""One set of settings for both ways to run. With no POSIBOARD_* variable set, it is the embedded site."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import django_stubs_ext
import environ
from django.http.request import split_domain_port

import posiboard_scoring
import posiboard_static
import posiboard_templates
from posiboard import environment
from posiboard.data_folder import data_folder, kept_secret

django_stubs_ext.monkeypatch()
env = environ.Env()
env.prefix = "POSIBOARD_"

DATA_DIR = data_folder()
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
SECRET_KEY = environment.text("SECRET_KEY") or kept_secret(DATA_DIR / "secret-key")
DEBUG = env.bool("DEBUG", False)

SITE_URL = environment.site_url()
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", split_domain_port(urlsplit(SITE_URL).netloc)[0]]
#: The only senders whose X-Forwarded-For and X-Forwarded-Proto count.
TRUSTED_PROXIES = environment.trusted_proxies()
METRICS_TOKEN = environment.text("METRICS_TOKEN")

BEHIND_TLS = SITE_URL.startswith("https:")
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = BEHIND_TLS
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = BEHIND_TLS
SECURE_HSTS_SECONDS = 365 * 24 * 3600 if BEHIND_TLS else 0
SECURE_SSL_HOST = urlsplit(SITE_URL).netloc
# These two are also asked from behind the proxy.
SECURE_REDIRECT_EXEMPT = ["^healthz$", "^metrics$"]
CSRF_TRUSTED_ORIGINS = [SITE_URL]

SUBMISSION_LIMIT = environment.megabytes("SUBMISSION_LIMIT_MB", 100)
LOGFILE_LIMIT = environment.megabytes("LOGFILE_LIMIT_MB", 1000)
#: For a bundle or a ZIP of logfiles, also once unpacked.
BUNDLE_LIMIT = environment.megabytes("BUNDLE_LIMIT_MB", 20_000)
#: The limit on all that one person has contributed to a competition and is not yet accepted.
CONTRIBUTION_LIMIT = environment.megabytes("CONTRIBUTION_LIMIT_MB", 300)
#: For the estimates of an offline trial.
TRIAL_POST_LIMIT = 30 * environment.MEGABYTE
#: For a PDF that answers a registration question, and for a form with as many as may be asked for.
PDF_LIMIT = 20 * environment.MEGABYTE
REGISTRATION_LIMIT = 3 * PDF_LIMIT + environment.MEGABYTE
UPLOADS_A_MINUTE = 60
DATA_UPLOAD_MAX_NUMBER_FILES = 500

INSTALLED_APPS = [
    "posiboard.core",
    "posiboard.accounts",
    "posiboard.competitions",
    "posiboard.registration",
    "posiboard.datasets",
    "posiboard.surveying",
    "posiboard.contributions",
    "posiboard.messaging",
    "posiboard.submissions",
    "posiboard.leaderboard",
    "posiboard.trials",
    "posiboard.bundles",
    "posiboard.people",
    "posiboard.portal",
    # The URLs load the admin's pages, which workers and commands never need.
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.orcid",
    "django_htmx",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
]
MIDDLEWARE = [
    # First, since its stored replies have been through all the others.
    "posiboard.leaderboard.middleware.StoredBoardMiddleware",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "posiboard.core.middleware.RefusalMiddleware",
    "posiboard.core.once.OnceMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "posiboard.core.middleware.SlashMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "posiboard.core.sign_in.ReturnAfterSignInMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
]
ROOT_URLCONF = "posiboard.urls"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = "UTC"
USE_I18N = False

DATABASES = {"default": environment.database(DATA_DIR)}
CACHES = {
    # In the database, so that the limits on sign-ins hold across processes. A full cache forgets some.
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "cache",
        "OPTIONS": {"MAX_ENTRIES": 50_000},
    },
    "forms": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "sent_forms",
        "OPTIONS": {"MAX_ENTRIES": 10_000},
    },
}

#: Empty on the embedded site, whose worker reads the job table.
BROKER_URL = environment.url("BROKER_URL", "redis", "rediss", "amqp", "amqps")
#: The time limit of a job, by its lane.
JOB_SECONDS = {"scoring": 600, "bulk": 3600, "mail": 180}
#: A process of the pool that has grown past this is replaced after its job.
WORKER_MEMORY_LIMIT = 300 * environment.MEGABYTE
BASELINE_SECONDS = 12 * 3600
BASELINE_MEMORY_LIMIT = environment.megabytes("BASELINE_MEMORY_MB", 8000)

STORAGES: dict[str, dict[str, Any]] = {
    "default": environment.storage(DATA_DIR),
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
STATIC_URL = "/static/"
STATICFILES_DIRS = [
    *posiboard_static.__path__,
    Path(posiboard_scoring.__file__).parent / "report" / "static",
    *(
        ("plotly", Path(spec.origin).with_name("package_data"))
        for spec in [find_spec("plotly")]
        if spec and spec.origin
    ),
]
WHITENOISE_USE_FINDERS = True
WHITENOISE_MAX_AGE = 0 if DEBUG else 3600

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": list(posiboard_templates.__path__),
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["django.templatetags.static", "posiboard.core.templatetags.formats"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "posiboard.core.site_profile.context",
            ],
        },
    }
]
FORM_RENDERER = "django.forms.renderers.TemplatesSetting"
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        # Plotly styles its figures inline, and draws maps and PNG files through data: and blob: images.
        "style-src": ["'self'", "'unsafe-inline'"],
        "img-src": ["'self'", "data:", "blob:"],
        "base-uri": ["'none'"],
        "object-src": ["'none'"],
        "frame-ancestors": ["'none'"],
    }
}

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_REDIRECT_URL = "/"
ACCOUNT_USER_MODEL_USERNAME_FIELD = None
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*"]
ACCOUNT_SIGNUP_FORM_CLASS = "posiboard.accounts.forms.NameForm"
ACCOUNT_ADAPTER = "posiboard.accounts.adapter.AccountAdapter"
ACCOUNT_CHANGE_EMAIL = True
ACCOUNT_LOGIN_ON_EMAIL_CONFIRMATION = True
# For each account. `accounts.limits` has those for each network address.
ACCOUNT_RATE_LIMITS = {
    "login_failed": "5/5m/key",
    "reset_password": "5/m/key",
    **dict.fromkeys(["login", "signup", "reset_password_from_key"]),
}
ACCOUNT_FORMS = {
    "change_password": "posiboard.accounts.allauth_forms.ChangePasswordForm",
    "reset_password_from_key": "posiboard.accounts.allauth_forms.ResetPasswordKeyForm",
}
MFA_FORMS = {
    "authenticate": "posiboard.accounts.allauth_forms.AuthenticateForm",
    "reauthenticate": "posiboard.accounts.allauth_forms.ReauthenticateForm",
    "activate_totp": "posiboard.accounts.allauth_forms.ActivateTOTPForm",
}
# Otherwise two-factor rules out a change of address. See `AccountAdapter.clean_email`.
MFA_ALLOW_UNVERIFIED_EMAIL = True
MFA_TOTP_ISSUER = "Posiboard"
MFA_TOTP_TOLERANCE = 1
_orcid = {"client_id": env.str("ORCID_CLIENT_ID", ""), "secret": env.str("ORCID_SECRET", "")}
SOCIALACCOUNT_ADAPTER = "posiboard.accounts.adapter.SocialAccountAdapter"
SOCIALACCOUNT_PROVIDERS: dict[str, dict[str, Any]] = {
    "orcid": {
        "APPS": [_orcid] if _orcid["client_id"] else [],
        "BASE_DOMAIN": env.str("ORCID_DOMAIN", "") or "orcid.org",
    }
}

SENDS_MAIL = bool(environment.text("EMAIL_URL"))
globals().update(environment.mail())
DEFAULT_FROM_EMAIL = env.str("EMAIL_FROM", f"posiboard@{urlsplit(SITE_URL).hostname}")
EMAIL_TIMEOUT = 20
ACCOUNT_EMAIL_VERIFICATION = "mandatory" if SENDS_MAIL else "none"

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "posiboard.accounts.authentication.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "posiboard.core.api_errors.handle_exception",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Posiboard API",
    "DESCRIPTION": "Make a token on your account's page, and send it as `Authorization: Token ...`.",
    "VERSION": "1",
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
    # Choices stay where they are used, as several fields named `status` have different ones.
    "POSTPROCESSING_HOOKS": [],
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "discreet": {
            "()": "posiboard.core.logs.DiscreetFormatter",
            "format": "{asctime} {levelname} {name}: {message}",
            "style": "{",
        }
    },
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "discreet"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    # As warnings, these tell of every refused request, and of every lost connection with a traceback.
    "loggers": {name: {"level": "ERROR"} for name in ("django", "celery", "kombu")},
}
