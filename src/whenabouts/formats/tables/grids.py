"""Rows of text cells, from delimited text, a workbook or Python's records."""

import csv
import io
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from datetime import date, datetime, time, timedelta
from typing import Any

from whenabouts import limits
from whenabouts.errors import InputError, Problem
from whenabouts.formats.source import Source
from whenabouts.formats.tables import WORKBOOK_MARKS

Row = tuple[int, list[str]]  # its line or row number, and its cells
_SEPARATORS = ",;\t|"
_SAMPLE = 4096


def separator_of(text: str) -> str:
    sample = text[:_SAMPLE].replace("\0", "")
    present = [mark for mark in _SEPARATORS if mark in sample]
    if len(present) > 1:
        import clevercsv

        whole_lines = "\n".join(sample.splitlines()[: -1 if len(text) > _SAMPLE else None])
        dialect = clevercsv.Detector().detect(whole_lines or sample, delimiters=present)
        present = [dialect.delimiter] if dialect and dialect.delimiter else present
    return present[0] if present else ","


def text_rows(source: Source, separator: str) -> Iterator[Row]:
    # Encoded again, as a StringIO would take four bytes a character.
    lines = io.TextIOWrapper(io.BytesIO(source.text.encode()), "utf-8", newline="")
    reader, line = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True), 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as fault:
        remedy = 'Close each quotation mark just before a separator, and write "" inside quotes.'
        raise source.error(f"this row cannot be split into cells: {fault}", remedy, line) from None


def workbook_rows(source: Source) -> dict[str, list[Row]]:
    """By the name of the sheet."""
    import python_calamine as calamine

    has_merges = b"opendocument" not in source.data[:100]  # calamine cannot tell those of ods
    try:
        _refuse_if_vast(source)
        book = calamine.load_workbook(io.BytesIO(source.data))
        sheets = [
            book.get_sheet_by_name(name, load_merged_cells=has_merges) for name in book.sheet_names
        ]
    except (calamine.CalamineError, zipfile.BadZipFile) as fault:
        cause = f"cannot be read as a workbook: {fault}"
        raise source.error(cause, "Save it again as xlsx, ods or CSV, with no password.") from None
    return {sheet.name: _sheet_rows(sheet, has_merges) for sheet in sheets if sheet.start}


def _sheet_rows(sheet: Any, has_merges: bool) -> list[Row]:
    """A cell that is merged down over several rows belongs to each."""
    rows, (top, left) = sheet.to_python(preserve_errors=True), sheet.start
    for (first, column), (last, _) in sheet.merged_cell_ranges if has_merges else ():
        if first >= top and 0 <= column - left < sheet.width:
            for row in rows[first - top : last - top + 1]:
                row[column - left] = rows[first - top][column - left]
    return _as_text(rows, top + 1)


def _refuse_if_vast(source: Source) -> None:
    if source.data.startswith(WORKBOOK_MARKS[0]):
        parts = zipfile.ZipFile(io.BytesIO(source.data)).infolist()
        if sum(part.file_size for part in parts) > 4 * limits.FILE_BYTES:
            cause = f"unpacks to more than {4 * limits.FILE_BYTES // 2**20} MB"
            raise source.error(cause, "Save its sheets as CSV.")


def record_rows(table: Any) -> list[Row]:
    """From a pandas, polars or Arrow frame, a mapping of columns, or mappings or named tuples."""
    if any(getattr(getattr(table, "index", None), "names", ())):
        table = table.reset_index()
    if names := getattr(table, "column_names", None) or list(getattr(table, "columns", ())):
        table = {name: getattr(table[name], "to_pylist", table[name].__iter__)() for name in names}
    try:
        if not isinstance(table, Mapping):
            records = [row if isinstance(row, Mapping) else row._asdict() for row in table]
            keys = dict.fromkeys(key for record in records for key in record)
            table = {key: [record.get(key) for record in records] for key in keys}
        return _as_text([list(table), *zip(*table.values(), strict=True)], 0)
    except (AttributeError, TypeError, ValueError):
        remedy = "Pass a path, a data frame, a list of dicts, or a dict of equally long columns."
        raise InputError(Problem(f"this {type(table).__name__} is not a table", remedy)) from None


def _as_text(rows: Iterable[Iterable[Any]], first: int) -> list[Row]:
    columns = [_column_text(column) for column in zip(*rows, strict=True)]
    return list(enumerate(map(list, zip(*columns, strict=True)), first))


def _column_text(cells: tuple[Any, ...]) -> list[str]:
    """Frames have no type for days: a column of nothing but midnights holds dates."""
    texts = list(map(_cell_text, cells))
    stamps = [text for cell, text in zip(cells, texts, strict=True) if isinstance(cell, datetime)]
    if any(stamps) and all(text.endswith("T00:00:00") for text in filter(None, stamps)):
        return [text.removesuffix("T00:00:00") for text in texts]
    return texts


def _cell_text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell
    if cell is None or str(cell) in ("nan", "NaT", "<NA>"):
        return ""
    if isinstance(cell, float):
        return f"{cell:.15g}" if abs(cell) < 1e14 else f"{cell:.17g}"  # 15 is what a sheet shows
    if isinstance(cell, date | time):
        return cell.isoformat()
    if isinstance(cell, timedelta):
        return f"{cell.total_seconds():.15g} s"
    if isinstance(cell, list | tuple):
        return ", ".join(map(_cell_text, cell))
    return str(getattr(cell, "value", cell))  # a spreadsheet's error, such as #REF!
