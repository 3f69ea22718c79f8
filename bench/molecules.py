"""Times steps of molecular dynamics in OpenMM, and checks the energy and the forces afterwards.

With --driven it prints "ready", and then the seconds of one step for each line that it reads.
"""

import argparse
import math
import os
import sys
import time
from pathlib import Path

import openmm
from openmm import app, unit

STEPS_PER_ROUND = 20
WARM_UP_SECONDS = 4
ENERGY_TOLERANCE = 1e-4
FORCE_TOLERANCE = 5e-3
"""Relative to the forces' root mean square. Platforms choose different grids for PME."""


def villin_in_water() -> app.Modeller:
    """8,867 atoms, from a file that comes with OpenMM."""
    pdb = app.PDBFile(str(Path(app.__file__).parent / "data" / "test.pdb"))
    return app.Modeller(pdb.topology, pdb.positions)


def four_villins() -> app.Modeller:
    """2,328 atoms, with no water."""
    model = villin_in_water()
    model.delete([r for r in model.topology.residues() if len(list(r.atoms())) <= 3])
    topology, positions = model.topology, model.positions
    for shift in ((2.6, 0, 0), (0, 2.6, 0), (0, 0, 2.6)):
        model.add(topology, [place + openmm.Vec3(*shift) * unit.nanometer for place in positions])
    return model


CASES = {
    "PME": (villin_in_water, "tip3p.xml", app.PME, 0.9),
    "GBSA": (four_villins, "amber99_obc.xml", app.CutoffNonPeriodic, 2.0),
}


def start(case: str, platform: str) -> openmm.Context:
    make_model, solvent, method, cutoff = CASES[case]
    model = make_model()
    system = app.ForceField("amber99sb.xml", solvent).createSystem(
        model.topology, nonbondedMethod=method, nonbondedCutoff=cutoff, constraints=app.HBonds
    )
    integrator = openmm.LangevinMiddleIntegrator(300, 1, 0.002)
    integrator.setRandomNumberSeed(1)
    context = openmm.Context(system, integrator, openmm.Platform.getPlatformByName(platform))
    context.setPositions(model.positions)
    return context


def seconds_per_step(context: openmm.Context) -> float:
    begin = time.perf_counter()
    context.getIntegrator().step(STEPS_PER_ROUND)
    context.getState(getPositions=True)  # waits for the device
    return (time.perf_counter() - begin) / STEPS_PER_ROUND


def energy_and_forces(context: openmm.Context) -> tuple[float, list[float]]:
    energy = context.getState(getEnergy=True).getPotentialEnergy()
    # By itself this runs the kernels that were timed, which leave out the energy.
    forces = context.getState(getForces=True).getForces()
    parts = forces.value_in_unit_system(unit.md_unit_system)
    return energy.value_in_unit_system(unit.md_unit_system), [x for force in parts for x in force]


def check(context: openmm.Context) -> None:
    platform = openmm.Platform.getPlatformByName("Reference")
    reference = openmm.Context(context.getSystem(), openmm.VerletIntegrator(0.002), platform)
    reference.setPositions(context.getState(getPositions=True).getPositions())
    energy, forces = energy_and_forces(context)
    right_energy, right_forces = energy_and_forces(reference)
    if not math.isclose(energy, right_energy, rel_tol=ENERGY_TOLERANCE):
        raise SystemExit(f"the energy is {energy} kJ/mol, not {right_energy}")
    error = math.dist(forces, right_forces) / math.hypot(*right_forces)
    if not error < FORCE_TOLERANCE:
        raise SystemExit(f"the forces have a relative error of {error}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("case", choices=CASES)
    parser.add_argument("platform", choices=["OpenCL", "CPU"])
    parser.add_argument("--driven", action="store_true")
    arguments = parser.parse_args()

    # OpenMM prints warnings on standard output.
    output = os.fdopen(os.dup(sys.stdout.fileno()), "w", buffering=1)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())

    context = start(arguments.case, arguments.platform)
    seconds_per_step(context)  # builds the kernels
    warm = time.perf_counter() + WARM_UP_SECONDS
    while time.perf_counter() < warm:
        seconds_per_step(context)
    if arguments.driven:
        print("ready", file=output)
    for _ in sys.stdin if arguments.driven else range(3):
        print(seconds_per_step(context), file=output)
    check(context)


if __name__ == "__main__":
    main()
