"""Settings of the web process, the store worker, beat and the commands."""

import importlib.util
from urllib.parse import urlsplit

from settings import bot, common, data_folder, schedule, short_hosts, stores
from settings import environment as env
from settings.api import *  # noqa: F403
from settings.common import *  # noqa: F403

LINKCARD_ISOLATED = False
LINKCARD_STRAY_SECRETS: list[str] = []
LINKCARD_DATA_DIR = data_folder.locate()

if common.LINKCARD_EMBEDDED:
    _generated_key = data_folder.secret_key(LINKCARD_DATA_DIR)
    SECRET_KEY = env.text("SECRET_KEY", _generated_key)
    DATABASES = {"default": stores.sqlite(LINKCARD_DATA_DIR)}
    if env.text("DATABASE_URL"):
        env.refuse("DATABASE_URL", "is for the full size, so set CELERY_BROKER_URL too")
    if common.LINKCARD_HEADLESS and not importlib.util.find_spec("playwright"):
        env.refuse("LINKCARD_HEADLESS", "needs the headless extra: pip install playwright")
else:
    for _name in ("DATABASE_URL", "REDIS_URL", "SECRET_KEY"):
        if not env.text(_name):
            env.refuse(_name, "must be set in the full size, which CELERY_BROKER_URL selects")
    SECRET_KEY = env.text("SECRET_KEY")
    DATABASES = {"default": stores.postgresql("DATABASE_URL")}
    if env.text("DATABASE_REPLICA_URL"):
        DATABASES["replica"] = stores.postgresql("DATABASE_REPLICA_URL")
REDIS_URL = env.redis_url("REDIS_URL", common.LINKCARD_REDIS_CA_BUNDLE)
STORAGES = {
    "default": stores.image_storage(LINKCARD_DATA_DIR),
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}

_public_url = env.url("LINKCARD_PUBLIC_URL", "http", "https").rstrip("/")
if urlsplit(_public_url)[2:] != ("", "", "") or not _public_url.isascii():
    env.refuse("LINKCARD_PUBLIC_URL", "must be a scheme and an ASCII host, without a path")
LINKCARD_PUBLIC_URL_IS_SET = bool(_public_url)
LINKCARD_PUBLIC_URL = _public_url or data_folder.last_address(LINKCARD_DATA_DIR)

LINKCARD_AUTO_MIGRATE = env.flag("LINKCARD_AUTO_MIGRATE", True)
LINKCARD_USER_AGENT = bot.header(
    "LINKCARD_USER_AGENT",
    f"Mozilla/5.0 (compatible; LinkcardBot/{common.VERSION}; link previews; +{{bot_page}})",
)
LINKCARD_ACCEPT_LANGUAGE = bot.header("LINKCARD_ACCEPT_LANGUAGE", "en,*;q=0.5")
LINKCARD_BOT_CONTACT = bot.contact("LINKCARD_BOT_CONTACT")
LINKCARD_BOT_KEY = bot.signing_key("LINKCARD_BOT_KEY", _public_url)
LINKCARD_OBEY_ROBOTS = env.flag("LINKCARD_OBEY_ROBOTS")
LINKCARD_HEADLESS_PER_MINUTE = env.number("LINKCARD_HEADLESS_PER_MINUTE", 30)
LINKCARD_QUEUE_SIZE = env.number("LINKCARD_QUEUE_SIZE", 1000)
LINKCARD_QUEUE_MEGABYTES = env.number("LINKCARD_QUEUE_MEGABYTES", 128, most=100_000)
# A fetch may start late in its slot, and must still end in it. Short slots are for fault tests.
_fetch_seconds = common.LINKCARD_FETCH_SECONDS
LINKCARD_SLOT_SECONDS = env.number(
    "LINKCARD_SLOT_SECONDS",
    max(30, 6 * _fetch_seconds),
    least=2 * _fetch_seconds if _fetch_seconds > 5 else 4,
    most=600,
)
LINKCARD_LEASE_SECONDS = LINKCARD_SLOT_SECONDS * 2 / 3
LINKCARD_CARD_DAYS = env.number("LINKCARD_CARD_DAYS", 7, most=3650)
LINKCARD_IMAGE_DAYS = env.number("LINKCARD_IMAGE_DAYS", 7, most=3650)
LINKCARD_IMAGE_RECORD_DAYS = env.number("LINKCARD_IMAGE_RECORD_DAYS", 365, least=0, most=36500)
LINKCARD_IMAGE_MEGABYTES = env.number("LINKCARD_IMAGE_MEGABYTES", 64, least=0, most=2**20)
LINKCARD_HEALTH_DAYS = env.number("LINKCARD_HEALTH_DAYS", 14, most=3650)
LINKCARD_REF_DAYS = env.number("LINKCARD_REF_DAYS", 30, most=3650)
LINKCARD_EVENT_DAYS = env.number("LINKCARD_EVENT_DAYS", 7, least=2, most=3650)
LINKCARD_REPORT_DAYS = env.number("LINKCARD_REPORT_DAYS", 365, least=0, most=36500)
LINKCARD_RESTORED_TAKEDOWN_DAYS = env.number(
    "LINKCARD_RESTORED_TAKEDOWN_DAYS", 365, least=0, most=36500
)
LINKCARD_USAGE_DAYS = env.number("LINKCARD_USAGE_DAYS", 730, least=0, most=36500)
SESSION_COOKIE_AGE = env.number("LINKCARD_SIGN_IN_DAYS", 14, most=365) * 24 * 3600
LINKCARD_REQUIRE_TWO_FACTOR = env.choice(
    "LINKCARD_REQUIRE_TWO_FACTOR", ("nobody", "staff", "everyone"), "nobody"
)
LINKCARD_PROXY_HOPS = env.number("LINKCARD_PROXY_HOPS", 0, least=0, most=10)
LINKCARD_PURGE_HOOK = env.text("LINKCARD_PURGE_HOOK")
LINKCARD_PURGE_URL = env.url("LINKCARD_PURGE_URL", "http", "https")
LINKCARD_PURGE_TOKEN = env.text("LINKCARD_PURGE_TOKEN")
LINKCARD_PURGE_FORMAT = env.choice("LINKCARD_PURGE_FORMAT", ("urls", "cloudflare"), "urls")
if LINKCARD_PURGE_FORMAT == "cloudflare" and not (LINKCARD_PURGE_URL and LINKCARD_PURGE_TOKEN):
    env.refuse("LINKCARD_PURGE_FORMAT", "needs LINKCARD_PURGE_URL and LINKCARD_PURGE_TOKEN")

LINKCARD_SHORT_HOSTS = short_hosts.origins(LINKCARD_PUBLIC_URL)
LINKCARD_SHORT_ROOT_URL = short_hosts.page("LINKCARD_SHORT_ROOT_URL")
LINKCARD_SHORT_UNKNOWN_URL = short_hosts.page("LINKCARD_SHORT_UNKNOWN_URL")
LINKCARD_LINK_SCHEMES = short_hosts.schemes("LINKCARD_LINK_SCHEMES")
LINKCARD_COUNTRY_HEADER = env.text("LINKCARD_COUNTRY_HEADER", "CF-IPCountry")
LINKCARD_CHECK_LINK_TARGETS = env.flag("LINKCARD_CHECK_LINK_TARGETS")
LINKCARD_LINK_IDLE_DAYS = env.number("LINKCARD_LINK_IDLE_DAYS", 365, least=0, most=36500)

CELERY_IMPORTS = [
    *common.CELERY_IMPORTS,
    *(f"{app}.tasks" for app in ("moderation", "imaging", "previews", "events", "shortlinks")),
    "dashboard.tasks",
]
CELERY_BEAT_SCHEDULE = schedule.entries(
    heal_seconds=LINKCARD_SLOT_SECONDS / 6, checks_links=LINKCARD_CHECK_LINK_TARGETS
)

INSTALLED_APPS = [
    "linkcard",
    "dashboard",
    "shortlinks",
    "events",
    "previews",
    "imaging",
    "moderation",
    "fetcher",
    "django_otp",
    "django_otp.plugins.otp_static",
    "dashboard.apps.TOTPConfig",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "corsheaders.middleware.CorsMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django_otp.middleware.OTPMiddleware",
    "dashboard.people.middleware.TwoFactorMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "backends.web.middleware.ProblemMiddleware",
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
ROOT_URLCONF = "linkcard.urls"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
REST_FRAMEWORK = {
    "DEFAULT_PERMISSION_CLASSES": ["moderation.accounts.authentication.HasScope"],
    "DEFAULT_SCHEMA_CLASS": "moderation.accounts.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "backends.web.problems.handle",
    "UNAUTHENTICATED_USER": None,
    "URL_FORMAT_OVERRIDE": None,
}
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword")
]
OTP_TOTP_ISSUER = "Linkcard"
CSRF_FAILURE_VIEW = "dashboard.playground.csrf_failure"

# Served straight from the packages, so that no install needs a collectstatic step.
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True
WHITENOISE_MAX_AGE = 3600

# Addresses that we give out come from LINKCARD_PUBLIC_URL, never from a request's Host.
ALLOWED_HOSTS = [*env.words("LINKCARD_ALLOWED_HOSTS", "*"), *LINKCARD_SHORT_HOSTS]
CSRF_TRUSTED_ORIGINS = [LINKCARD_PUBLIC_URL]
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = LINKCARD_PUBLIC_URL.startswith("https:")
if SESSION_COOKIE_SECURE:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
SILENCED_SYSTEM_CHECKS = [
    "security.W005",  # HSTS for subdomains, and
    "security.W021",  # HSTS preloading, would affect hosts that are not ours.
    "security.W008",  # The TLS proxy redirects to https; health checks come over plain http.
]
