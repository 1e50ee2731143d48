"""The part of `disco export` that writes spec-kit's layout into a directory."""

import argparse

from disco.local.commands.export_folder import check_folder, report
from disco.local.session import installation

SPECKIT = "speckit"


def run(options: argparse.Namespace) -> int:
    check_folder(options.out)
    with installation():
        from disco.base.accounts.actors import Actor
        from disco.exchange.exports import catalogue, making
        from disco.exchange.folder.packing import write_files
        from disco.exchange.speckit.writing import speckit_files
        from disco.local.lookup import find_feature

        space, classified = find_feature(options.feature, options.workspace), options.include_classified
        making.accept(
            Actor.operator(), space, catalogue.Order(catalogue.SPECKIT, "zip", options.signed, classified)
        )
        files = speckit_files(
            making.load_edition(space, from_signed=options.signed, includes_classified=classified)
        )
    # A folder named "specs" is the one meant, and gets no second one inside it.
    base = options.out.parent if options.out.name == "specs" else options.out
    kept = write_files({base / path: content for path, content in files.items()}, is_private=classified)
    report(options, space.slug, list(files), sum(map(len, files.values())), kept)
    return 0
