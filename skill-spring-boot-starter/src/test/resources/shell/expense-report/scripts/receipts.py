import csv


def read(path):
    with open(path, newline="") as file:
        return [[what, int(amount)] for what, amount in csv.reader(file)]
