"""The plain twin of a history: look at every other event, for each one."""

import math

import pandas as pd


def history_by_hand(log, windows):
    """Of a log with `key`, `time` in seconds, `amount` and `shop`. Windows are seconds by name."""
    events = list(log.itertuples())
    rows = []
    for event in events:
        if pd.isna(event.key) or pd.isna(event.time):
            rows.append({})
            continue
        earlier = [each for each in events if each.key == event.key and each.time < event.time]
        recent = {
            name: [each.amount for each in earlier if each.time >= event.time - width]
            for name, width in windows.items()
        }
        row = {f"count_{name}": len(amounts) for name, amounts in recent.items()}
        for name, amounts in recent.items():
            row[f"sum_amount_{name}"] = math.fsum(filter(pd.notna, amounts))
        if earlier:
            row["seconds_since_last"] = event.time - max(each.time for each in earlier)
        if pd.notna(event.shop):
            row["first_shop"] = 1 * all(each.shop != event.shop for each in earlier)
        rows.append(row)
    names = [f"{stem}_{name}" for stem in ("count", "sum_amount") for name in windows]
    return pd.DataFrame(rows, columns=[*names, "seconds_since_last", "first_shop"], dtype=float)
