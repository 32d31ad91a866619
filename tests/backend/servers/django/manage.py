import sys

from django.conf import settings
from django.core.management import execute_from_command_line

TEMPLATES = [{"BACKEND": "django.template.backends.django.DjangoTemplates", "DIRS": ["templates"]}]
settings.configure(DEBUG=True, SECRET_KEY="sample", ROOT_URLCONF="views", TEMPLATES=TEMPLATES)
execute_from_command_line(sys.argv)
