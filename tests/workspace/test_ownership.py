"""adnoun deletes or replaces only what it can show that it wrote."""

import os
import random
import re
import shutil
from pathlib import Path

import pyarrow as pa
import pytest
from deltalake import write_deltalake
from fsspec.implementations.local import LocalFileSystem

import adnoun
from adnoun.cli import main
from adnoun.core.errors import UserError
from adnoun.io.ownership import own_entries
from adnoun.workspace import Workspace
from adnoun.workspace.clean import clean
from support.leftovers import KEY, SPARK_NAME, leave_leftovers, lookalikes
from support.small_study import command, contents, write_counts

STUDY = """
counts.sources = ["counts.csv"]
tracking.enabled = false
chaining = { models = ["baseline"], resamples = 100 }
"""


def files_in(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)


@pytest.fixture(scope="module")
def original(tmp_path_factory, study):
    folder = tmp_path_factory.mktemp("original")
    write_counts(folder / "counts.csv")
    study(folder, STUDY)
    return folder


@pytest.fixture
def here(original, tmp_path, monkeypatch):
    """The working folder: a finished study, moved here from where it was run."""
    shutil.copytree(original, tmp_path / "study")
    monkeypatch.chdir(tmp_path / "study")
    return tmp_path / "study"


@pytest.fixture
def run(here):
    return Workspace("work").run()


@pytest.mark.parametrize("seed", range(3))
def test_no_sequence_of_commands_changes_a_users_file(here, run, seed, capsys):
    expected = contents(run, ["counts"])
    chance, work = random.Random(seed), here / "work"
    names = ["notes.html", "fig.svg", "fig.data.csv", "other.data.csv", "t.csv", "t.parquet"]
    places = [here, work, work / "counts", work / "runs", work / "counts" / f"output={KEY}"]
    hers = {work / path: content for path, content in lookalikes(run).items() if chance.random() < 0.8}
    hers |= {chance.choice(places) / chance.choice(names): chance.randbytes(40) for _ in range(12)}
    for path, content in hers.items():
        put(path, content)
    shutil.copytree(work / "scores", work / "scores-backup")
    write_deltalake(work / "phrases", pa.table({"title": ["Emma"], "output": ["x"]}), partition_by=["output"])
    hers |= files_in(work / "scores-backup") | files_in(work / "phrases")
    hers |= {here / name: (here / name).read_bytes() for name in ("counts.csv", "study.toml")}

    def somewhere(*names):
        return str(chance.choice(places) / chance.choice(names))

    commands = [
        lambda: ["run", "study.toml", "--set", f"chaining.resamples={chance.randint(100, 999)}"],
        lambda: ["run", "study.toml", "--set", "name=other", "--set", "chaining.threshold=1"],
        lambda: ["clean"],
        lambda: ["clean", "--dry-run", "--keep", "1"],
        lambda: ["clean", "--keep", "1"],
        lambda: ["clean", "--unfinished"],
        lambda: ["clean", "--forget", "other"],
        lambda: ["export", "scores", somewhere("t.csv", "t.parquet", "fig.data.csv")],
        lambda: ["export", "counts", "counts.csv", "--force"],
        lambda: ["chart", "by-model", somewhere("fig.svg", "other.svg")],
        lambda: ["report", *chance.choice([[], [somewhere("notes.html")]])],
    ]
    for make in chance.sample(commands, len(commands)) + chance.choices(commands[2:-1], k=6):
        arguments = make()
        with pytest.raises(SystemExit) as ended:
            main(arguments)
        errors = capsys.readouterr().err
        assert ended.value.code == 0 or re.search("already exists|input of a study|match other", errors), (
            errors
        )
        assert [path for path in hers if not path.is_file() or path.read_bytes() != hers[path]] == [], (
            arguments
        )
    assert contents(Workspace("work").run(), ["counts"]) == expected


def test_clean_frees_exactly_what_killed_runs_left_and_lists_it(here, run, capsys):
    expected, left = contents(run), leave_leftovers(run)
    hers = {here / "work" / path: content for path, content in lookalikes(run).items()}
    for path, content in hers.items():
        put(path, content)
    sizes, before = {path: (here / "work" / path).stat().st_size for path in left}, files_in(here)

    def listed(*options):
        *lines, last = command(capsys, "clean", *options).out.splitlines()
        return {path: int(size.replace(",", "")) for size, _, path in map(str.split, lines)}, last

    total = f"{sum(sizes.values()) / 1000:.1f} kB."
    assert listed("--dry-run") == (sizes, f"Would remove 0 runs, 0 outputs and 7 files, and free {total}")
    assert files_in(here) == before
    assert listed() == (sizes, f"Removed 0 runs, 0 outputs and 7 files, and freed {total}")
    gone = {str(path.relative_to(here / "work")) for path in before if not path.exists()}
    assert gone == left | {"lease/1"}
    assert contents(Workspace("work").run()) == expected
    assert run.store.keys("counts") == set(run.keys["counts"])
    assert listed()[0] == {}


def test_clean_frees_what_spark_wrote(tmp_path, spark):
    workspace = Workspace(tmp_path, create=True)
    workspace.store.claim("later_table")
    rows = spark.sql(f"select 1 as count, '{KEY}-00aa11' as output")
    rows.write.format("delta").mode("append").partitionBy("output").save(str(tmp_path / "later_table"))
    written = files_in(tmp_path / "later_table" / f"output={KEY}-00aa11")
    assert sorted(path.suffix for path in written) == [".crc", ".parquet"]
    assert clean(workspace).bytes == sum(map(len, written.values()))
    assert not list(tmp_path.glob("*/output=*"))


def test_clean_follows_no_link(here, run):
    leave_leftovers(run)
    (here / "elsewhere").mkdir()
    for inside in ("counts", f"pairs/output={KEY}"):
        outside = (here / "work" / inside).rename(here / "elsewhere" / Path(inside).name)
        (here / "work" / inside).symlink_to(outside)
    link = here / "work" / "scores" / f"output={run.keys['scores'][0]}" / SPARK_NAME
    link.symlink_to(next(link.parent.iterdir()))
    before = files_in(here / "elsewhere")
    clean(Workspace("work"), forget=[run.id], unfinished=True)
    assert files_in(here / "elsewhere") == before
    assert list(link.parent.iterdir()) == [link]


@pytest.mark.parametrize("table", ["counts", "scores", "runs", "outputs"])
@pytest.mark.parametrize("partition_by", [None, ["output"]])
def test_a_users_delta_table_is_never_written_to(tmp_path, table, partition_by):
    write_deltalake(
        tmp_path / table, pa.table({"title": ["Emma"], "output": ["x"]}), partition_by=partition_by
    )
    before, workspace = files_in(tmp_path / table), Workspace(tmp_path, create=True)
    with pytest.raises(UserError, match=f"{table}, but did not write what is there"):
        workspace.store.append(table, pa.table({"output": [KEY], "count": [1]}))
    if table in ("runs", "outputs"):
        with pytest.raises(UserError, match="did not write"):
            clean(workspace)
    else:
        assert clean(workspace, unfinished=True).files == {}
    assert files_in(tmp_path / table) == before


def test_a_workspace_can_share_a_folder_with_its_source(tmp_path, study):
    put(source := tmp_path / "counts" / "mine.csv", rows := b"adjective,noun,year,count\ncold,war,1950,3\n")
    run = study(tmp_path, 'workspace = "."\ncounts.sources = ["counts"]')
    clean(Workspace(tmp_path), forget=[run.id], unfinished=True)
    assert source.read_bytes() == rows
    assert not list(tmp_path.glob("*/output=*"))


@pytest.mark.parametrize(
    ("arguments", "name"),
    [
        (["export", "scores", "mine.csv"], "mine.csv"),
        (["chart", "by-model", "mine.pdf"], "mine.pdf"),
        (["chart", "by-model", "mine.pdf"], "mine.data.csv"),
        (["report", "mine.html"], "mine.html"),
        (["report"], "work/report-study.html"),
    ],
)
def test_a_file_is_replaced_only_if_it_is_ours_or_by_force(here, capsys, arguments, name):
    (here / name).write_text("mine")
    before = files_in(here)
    assert f"{name} already exists" in command(capsys, *arguments, status=2).err
    assert files_in(here) == before
    command(capsys, *arguments, "--force")
    assert (here / name).read_bytes() != b"mine"
    command(capsys, *arguments)
    # One letter changed makes it hers.
    (here / name).write_bytes(edited := b"#" + (here / name).read_bytes()[1:])
    assert "--force" in command(capsys, *arguments, status=2).err
    assert (here / name).read_bytes() == edited


def test_an_export_stays_ours_when_its_folder_moves_and_the_same_bytes_need_no_record(here, capsys):
    command(capsys, "export", "scores", "first/t.csv")
    (here / "first").rename("second")
    command(capsys, "export", "pooled", "second/t.csv")
    shutil.copy("second/t.csv", "copy.csv")
    command(capsys, "export", "scores", "copy.csv", status=2)
    command(capsys, "export", "pooled", "copy.csv")


def test_an_input_is_never_replaced(here, original, capsys):
    (here / "soft.data.csv").symlink_to("counts.csv")
    (here / "settings.html").symlink_to("study.toml")
    os.link("counts.csv", "hard.csv")
    (here / "alias").symlink_to(here)
    (here / "next.toml").write_text('counts.sources = ["data"]')
    put(here / "data" / "unread.csv", b"adjective,noun,year,count\n")
    before = files_in(here)
    for arguments in (
        ["export", "counts", "counts.csv"],
        ["export", "counts", original / "counts.csv"],
        ["export", "counts", "alias/work/../hard.csv"],
        ["export", "counts", "data/unread.csv", "-w", "next.toml"],
        ["chart", "by-model", "soft.svg"],
        ["report", "settings.html", "-w", "study.toml"],
    ):
        assert "is an input of a study" in command(capsys, *arguments, "--force", status=2).err
    with pytest.raises(UserError, match="is an input"):
        adnoun.load().chart("by-model").save("soft.svg", force=True)
    with pytest.raises(UserError, match="is an input"):
        adnoun.load("study.toml").report("settings.html", force=True)
    assert files_in(here) == before


def test_force_does_not_replace_a_workspaces_own_data(here, capsys):
    for table in ("counts", "runs"):
        data = next((here / "work" / table).rglob("*.parquet"))
        assert "part of a workspace" in command(capsys, "export", "scores", data, "--force", status=2).err


@pytest.mark.parametrize(
    "arguments", [["export", "scores", "t.csv"], ["chart", "by-model", "f.svg"], ["report", "r.html"]]
)
def test_a_folders_name_is_refused(here, capsys, arguments):
    *before, name = arguments
    assert "is a folder" in command(capsys, *before, f"{name}/", status=2).err
    (here / name).mkdir()
    assert "is a folder" in command(capsys, *arguments, "--force", status=2).err
    assert not list((here / name).iterdir())


def test_a_report_of_the_first_release_is_ours_if_mlflow_has_the_same(here, capsys):
    page = "<title>study · adnoun</title>".encode()
    put(here / "work" / "mlflow-artifacts" / ("a" * 32) / "artifacts" / "report-study.html", page)
    put(here / "work" / "report-study.html", page + b"My remark")
    command(capsys, "report", status=2)
    put(here / "work" / "report-study.html", page)
    command(capsys, "report")


def test_a_walk_that_skips_our_entries_finds_exactly_the_users_files(here, run, capsys):
    leave_leftovers(run)
    for arguments in (["export", "scores", "t.csv"], ["export", "scores", "edited.csv"], ["report"]):
        command(capsys, *arguments)
    (here / "edited.csv").write_text("mine")
    names = ["counts/mine.csv", "counts/output=x/a.parquet", f"runs/{SPARK_NAME}", "lease/7", "mlflow.txt"]
    for name in names:
        put(here / "work" / name, lookalikes(run).get(name, b"mine"))
    put(here / "other" / "adnoun.json", b'{"my": "notes"}')
    put(here / "other" / "mlflow.db", b"mine")
    found = set()
    for folder, folders, files in os.walk(here):
        own = own_entries(LocalFileSystem(), folder, folders + files)
        folders[:] = set(folders) - own
        found |= {os.path.relpath(Path(folder, name)) for name in set(files) - own}
    others = {"counts.csv", "study.toml", "edited.csv", "other/adnoun.json", "other/mlflow.db"}
    assert found == others | {f"work/{name}" for name in names}


def test_an_ordinary_folder_costs_no_call_to_the_file_system():
    assert own_entries(None, "/texts/1850", ["a.txt", ".git", "counts"]) == set()
