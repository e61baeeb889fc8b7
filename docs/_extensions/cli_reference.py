"""The `cli-reference` directive: every command's arguments and options, read from the program itself."""

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective
from typer import Context
from typer.main import get_command

from nickbio.cli._app import app as program


def _command_section(context: Context) -> nodes.section:
    command = context.command
    entries = nodes.definition_list(classes=["cli-options"])
    for parameter in command.params:
        if record := parameter.get_help_record(context):
            name, meaning = record
            term = nodes.term("", "", nodes.literal(text=name))
            entries += nodes.definition_list_item("", term, nodes.definition("", nodes.paragraph(text=meaning)))
    usage = " ".join([context.command_path, *command.collect_usage_pieces(context)])
    section = nodes.section(ids=[nodes.make_id(context.command_path)])
    section["support_smartquotes"] = False  # or --time would get a dash
    section += nodes.title(text=context.command_path)
    section += [nodes.paragraph(text=text) for text in (command.help or "").split("\n\n")]
    section += [nodes.literal_block(text=usage, language="text"), entries]
    return section


class CliReference(SphinxDirective):
    def run(self) -> list[nodes.section]:
        self.env.note_reread()
        group = get_command(program)
        root = Context(group, info_name="nickbio")
        return [_command_section(Context(command, root, name)) for name, command in group.commands.items()]


def setup(app: Sphinx) -> dict[str, bool]:
    app.add_directive("cli-reference", CliReference)
    return {"parallel_read_safe": True}
