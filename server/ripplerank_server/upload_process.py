"""The child process that imports one uploaded file. It reads standard input, and prints the report as JSON."""

import os
import sys

import msgspec

from ripplerank_ingest.files.options import Options

from .client import Api, ApiError

JOB_VARIABLE = "UPLOAD_JOB"
"""The job is passed in the environment, because other users can read a command line and it holds the token."""


class UploadJob(msgspec.Struct):
    server_url: str
    token: str
    options: Options


def main() -> None:
    # The server imports this module too, and has no use for the readers.
    from ripplerank_ingest.files.importer import Importer, NoTemporaryFile, prepare_process
    from ripplerank_ingest.files.opening.source import STANDARD_INPUT
    from ripplerank_ingest.identity import default_identity

    job = msgspec.json.decode(os.environ.pop(JOB_VARIABLE), type=UploadJob)
    prepare_process()
    try:
        api = Api(job.server_url, job.token)
        [report] = Importer(api, default_identity(), job.options).run([STANDARD_INPUT])
    except (ApiError, NoTemporaryFile) as error:
        sys.exit(str(error))
    sys.stdout.buffer.write(msgspec.json.encode(report))


if __name__ == "__main__":
    main()
