"""What is set up once Django has started."""

from django.apps import AppConfig
from django.utils.translation import gettext

from base.translating import translator_set


class ReviewConfig(AppConfig):
    name = "review"

    def ready(self) -> None:
        translator_set(gettext)
