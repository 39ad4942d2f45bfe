"""Cleaning and exporting on S3. Needs SeaweedFS, which `make test-cluster` installs, but no cluster."""

from pathlib import Path

import pytest

from adnoun.io.files import filesystem
from adnoun.pipeline.run import run_study
from adnoun.settings import parse_settings
from adnoun.workspace import Workspace
from adnoun.workspace.clean import clean
from support.leftovers import leave_leftovers, lookalikes
from support.servers import s3_server
from support.small_study import command, contents, write_counts

pytestmark = pytest.mark.cluster
WEED = Path(__file__).resolve().parents[2] / ".tools/bin/weed"
WORKSPACE = "s3://owning/work"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("s3")
    with s3_server(WEED, folder, "tester", "secret") as environment, pytest.MonkeyPatch.context() as patch:
        for name, value in environment.items():
            patch.setenv(name, value)
        # fsspec would reuse a client that another test made for its own server.
        type(filesystem(WORKSPACE)[0]).clear_instance_cache()
        fs, _ = filesystem(WORKSPACE)
        fs.mkdir("owning")
        write_counts(folder / "counts.csv")
        fs.put_file(str(folder / "counts.csv"), "owning/work/counts/mine.csv")
        settings = {"workspace": WORKSPACE, "counts": {"sources": f"{WORKSPACE}/counts/mine.csv"}}
        yield run_study(parse_settings(settings | {"tracking": {"enabled": False}}), "ingest")
        type(fs).clear_instance_cache()


def test_an_export_replaces_only_our_own_file(run, capsys):
    def export(table, name, *options, status=0):
        return command(
            capsys, "export", table, f"{WORKSPACE}/{name}", "-w", WORKSPACE, *options, status=status
        )

    export("counts", "t.csv")
    export("pairs", "t.csv")
    run.store.fs.pipe_file("owning/work/t.csv", b"mine")
    assert "--force" in export("counts", "t.csv", status=2).err
    assert "is an input" in export("counts", "counts/mine.csv", "--force", status=2).err
    assert run.store.fs.cat_file("owning/work/t.csv") == b"mine"
    export("counts", "t.csv", "--force")
    assert run.store.fs.cat_file("owning/work/t.csv").startswith(b'"adjective"')
    assert not [path for path in run.store.fs.find("owning") if path.endswith(".partial")]


def test_clean_frees_what_killed_runs_left_and_nothing_else(run):
    fs, root, expected = run.store.fs, run.store.root, contents(run)
    sizes = {path: fs.size(f"{root}/{path}") for path in leave_leftovers(run)}
    hers = {f"{root}/{path}": content for path, content in lookalikes(run).items()}
    fs.pipe(hers)
    assert clean(Workspace(WORKSPACE), dry_run=True).files == sizes
    assert clean(Workspace(WORKSPACE)).files == sizes
    assert not any(fs.isfile(f"{root}/{path}") for path in sizes)
    assert contents(Workspace(WORKSPACE).run()) == expected
    assert clean(Workspace(WORKSPACE), forget=[run.id], unfinished=True).bytes > 0
    assert {path: fs.cat_file(path) for path in hers} == hers
    assert {path for path in fs.find(root) if "/output=" in path} <= set(hers)
