"""The error that ends a run before anything is done."""

import click


class UserError(click.ClickException):
    """A mistake in the user's files or options, shown without a traceback."""

    exit_code = 2
