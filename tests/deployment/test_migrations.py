from django.core.management import call_command


def test_no_migration_is_missing(db, capsys):
    call_command("makemigrations", "--check", "--dry-run")
    assert capsys.readouterr().out == "No changes detected\n"


def test_the_tables_that_fetches_write_have_no_like_indexes(full_stack):
    tables = ["previews_card", "imaging_image", "imaging_naming"]
    rows = full_stack.sql(
        "SELECT tablename, indexname FROM pg_indexes WHERE tablename = ANY(%s)", tables
    )
    assert {table for table, _ in rows} == set(tables)
    assert [name for _, name in rows if name.endswith("_like")] == []
