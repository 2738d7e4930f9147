#!/usr/bin/env python3
"""Prints how many values in each column of a CSV file are empty, and how many are distinct."""
import csv
import sys

with open(sys.argv[1], newline="", encoding="utf-8-sig") as file:
    header, *rows = csv.reader(file)

print(f"{len(rows)} rows, {sum(len(row) != len(header) for row in rows)} of the wrong length")
for index, name in enumerate(header):
    values = [row[index].strip() for row in rows if index < len(row)]
    print(f"{name}: {values.count('')} empty, {len(set(values) - {''})} distinct")
