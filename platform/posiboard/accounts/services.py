import secrets

from allauth.account import app_settings as allauth_settings
from allauth.account.models import EmailAddress
from allauth.account.utils import user_pk_to_url_str
from django.contrib.contenttypes.models import ContentType
from django.db import transaction
from django.shortcuts import get_object_or_404

from posiboard.accounts.first_organizer import is_setup_secret
from posiboard.accounts.models import STAND_IN_DOMAIN, Token, User
from posiboard.core.refusals import ConflictError
from posiboard.core.replies import link_to

MOST_TOKENS = 50


def issue_token(user: User, label: str) -> str:
    """Create an API token and return its secret, which is not stored."""
    if user.tokens.count() >= MOST_TOKENS:
        raise ConflictError(f"The limit is {MOST_TOKENS} tokens. Revoke one first.")
    secret = secrets.token_hex(20)
    Token.objects.create(user=user, label=label, digest=Token.digest_of(secret))
    return secret


def create_stand_in(name: str) -> User:
    """An account that can only be used through a token."""
    return User.objects.create_user(f"{secrets.token_hex(8)}@{STAND_IN_DOMAIN}", name=name)


def revoke_token(user: User, pk: int) -> None:
    get_object_or_404(user.tokens, pk=pk).delete()


def revoke_all_tokens(user: User) -> None:
    user.tokens.all().delete()


def cancel_changes_of_address_to(email: str) -> None:
    """Cancel other accounts' unconfirmed changes to this address."""
    EmailAddress.objects.filter(email=email.lower(), verified=False).exclude(
        user__email=email.lower()
    ).delete()


def save_account(user: User) -> None:
    """Save the operator's changes. An address that it had before stops signing in."""
    cancel_changes_of_address_to(user.email)
    user.save()
    EmailAddress.objects.filter(user=user).exclude(email=user.email).delete()


def rename(user: User, name: str) -> None:
    user.name = name
    user.save(update_fields=["name"])


def password_reset_link(user: User) -> str:
    """A reset link that works once, for three days. The operator hands it over where no mail can be sent."""
    token = allauth_settings.PASSWORD_RESET_TOKEN_GENERATOR().make_token(user)
    return link_to("account_reset_password_from_key", user_pk_to_url_str(user), token)


@transaction.atomic
def create_operator(secret: str, email: str, password: str, name: str = "") -> User:
    """An account that exists already is taken only with its password: anyone may have claimed the address."""
    # There is no operator's row to lock yet, so racing requests queue on a row that every site has.
    ContentType.objects.select_for_update().get(pk=ContentType.objects.get_for_model(User).pk)
    if not is_setup_secret(secret):
        raise ConflictError("This link has been used. Sign in instead.")
    email = email.lower()
    user = User.objects.filter(email=email).first() or User.objects.create_user(email, password, name=name)
    if not user.check_password(password):
        raise ConflictError("An account has this address. Give its password, or use another address.")
    user.is_superuser = user.may_organize = True
    user.save(update_fields=["is_superuser", "may_organize"])
    # The operator must be able to sign in even if the site's mail never arrives.
    EmailAddress.objects.filter(email=email).exclude(user=user).delete()
    EmailAddress.objects.update_or_create(
        user=user, email=email, defaults={"verified": True, "primary": True}
    )
    return user


def create_account(email: str, password: str, name: str, *, is_operator: bool = False) -> User:
    create = User.objects.create_superuser if is_operator else User.objects.create_user
    return create(email, password, name=name)
