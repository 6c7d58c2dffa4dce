import re

import pytest

from tools.document_parameters import MARK, PAGE, survey


@pytest.fixture(scope="module")
def nodes():
    return survey()


def test_parameter_tables_are_current(nodes):
    tables, _ = nodes
    assert PAGE.read_text().partition(MARK)[2] == tables, "python -m tools.document_parameters"


def test_page_lists_exactly_the_topics_and_services_in_use(nodes):
    _, names = nodes
    assert set(re.findall(r"`(/[\w/]+)`", PAGE.read_text().partition(MARK)[0])) == names
