import pytest
from click.testing import CliRunner

from ripplerank_cli.main import main
from tests.support.needs import ROOT


@pytest.mark.parametrize("name", main.list_commands(None))
def test_a_command_has_help_a_whole_line_in_the_list_and_a_place_in_the_manual(name):
    own, listed = (CliRunner().invoke(main, words) for words in ([name, "--help"], ["--help"]))
    summary = " ".join(own.output.split("\n\n")[1].split())
    assert own.exit_code == 0 and f"{name} {summary}" in " ".join(listed.output.split())
    assert f"`{name}" in (ROOT / "docs/cli.md").read_text()
