"""A change that outdates one passage of prose, which no proof can reach."""

from naming_story import start

REFUNDS = "A refund is queued, and the nightly job pays it out after 14 days."
MEMORY = f"""# Shop

## Layout

Prices are in `lib/menu.ts`.

## Till

{REFUNDS}

Receipts are printed twice.

## Style

- Write short functions.
- Name things as customers do.
"""
QUEUED = "def refund(order):\n    queue.put(order)  # The nightly job pays it out after 14 days.\n"
PAID = "def refund(order):\n    bank.pay(order)\n"


def open_the_till(repo, name="AGENTS.md"):
    start(repo, {name: MEMORY, "till/refund.py": QUEUED, "oven/heat.py": "degrees = 200\n"}, "lib/menu.ts")
    return repo


def pay_at_once(repo):
    repo.write("till/refund.py", PAID)
