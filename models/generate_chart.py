"""Write the chart of materials: python models/generate_chart.py [FOLDER].

In rows of gold, steel and red plastic, roughness rises from 0 to 1. Below them is glass in six tints, before a bar.
"""

import sys
from pathlib import Path

import numpy as np
from generate import Model, ball, vectors

ROUGHNESS = 0, 0.2, 0.4, 0.6, 0.8, 1
METALS_AND_PLASTIC = {
    "gold": {"Kd": "1 0.77 0.34", "Pm": 1},
    "steel": {"Kd": "0.75 0.76 0.78", "Pm": 1},
    "plastic": {"Kd": "0.7 0.04 0.03", "Pm": 0},
}
GLASS = "1 1 1", "0.95 0.55 0.5", "0.98 0.85 0.45", "0.6 0.92 0.65", "0.55 0.78 0.98", "0.6 0.6 0.6"
STEP = 2.3  # between the centres of balls of radius 1


def chart():
    model, unit_ball = Model("chart", "generate_chart.py"), ball(16, 32)

    def add_ball(name, column, row, **statements):
        model.material(name, **statements)
        model.grid(unit_ball + STEP * np.array([column, -row, 0]), normals=unit_ball)

    for row, (name, statements) in enumerate(METALS_AND_PLASTIC.items()):
        for column, roughness in enumerate(ROUGHNESS):
            add_ball(f"{name}_{roughness:g}", column, row, **statements, Pr=roughness)
    row = len(METALS_AND_PLASTIC)
    for column, tint in enumerate(GLASS):
        add_ball(f"glass_{column}", column, row, Kd=tint, Pr=0.05, Ni=1.5, illum=7)
    model.material("bar", Kd="0.05 0.07 0.1", Pr=1)
    model.grid(vectors([-1, STEP * (len(GLASS) - 1) + 1], np.array([[-0.2], [0.2]]) - STEP * row, -1.1))
    return model


if __name__ == "__main__":
    chart().save(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent)
