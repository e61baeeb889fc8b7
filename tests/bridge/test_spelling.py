"""Messages name options and functions as R's user types them."""

import pytest

from nickbio.bridge._spelling import in_r_terms


@pytest.mark.parametrize(
    ("python", "r"),
    [
        ("Use `groups=False`, or `None`.", "Use `groups = FALSE`, or `NULL`."),
        ("`biology=['a=[True]', \"it's None\"]`", "`biology = c('a=[True]', \"it's None\")`"),
        ("Run `pp.impute`, then `nb.pl.roc`.", "Run nick_impute(), then nick_plot_roc()."),
        ("The level 'x=False' of `target`.", "The level 'x=False' of `target`."),
    ],
)
def test_options_are_respelt_and_the_users_text_is_not(python, r):
    assert in_r_terms(python) == r
