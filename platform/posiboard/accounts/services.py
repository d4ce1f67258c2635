import secrets

from posiboard.accounts.models import Token, User


def issue_token(user: User, label: str) -> str:
    """The new token's secret, which cannot be had again."""
    secret = secrets.token_hex(20)
    Token.objects.create(user=user, label=label, digest=Token.digest_of(secret))
    return secret


def create_stand_in(name: str) -> User:
    """An account that can only be used through a token."""
    return User.objects.create_user(f"{secrets.token_hex(8)}@posiboard.invalid", name=name)
