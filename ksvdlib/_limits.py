"""How large a job may be, and how large the pieces are in which it is done."""

from decimal import Decimal

# Past these a call is refused at once.
MAX_SIGNALS = 2 * 10**8  # enumerated for an exact expectation
MAX_ENTRIES = 10**8  # returned by `enumerate_signals`, or in one sample of `forecast`
MAX_SEARCH_OPERATIONS = 10**13
MAX_SUPPORTS, MAX_SUPPORT_OPERATIONS = 3 * 10**6, 3 * 10**11  # where each one is factorised
MAX_SORTED_ATOMS = 2048  # for the exact margin at S = 1
MAX_SYMBOLIC_ATOMS = 6
MAX_PROGRAM_ENTRIES, MAX_BATCH_ENTRIES = 2 * 10**6, 3 * 10**8  # of one linear program, and of all

# The certificate's budgets, each under a second's work. Past them a formula or a bound takes over.
CHEAP_OPERATIONS = 4 * 10**10
CHEAP_SIGNALS = 2 * 10**6
CHEAP_SUPPORTS = 10**5
CHEAP_SORTED_ATOMS = 600
FORECAST_OPERATIONS = 2 * 10**11  # a few seconds' work, after which five samples are enough

CHUNK = 2**18  # numbers in a temporary array, roughly
BLOCK_ENTRIES = 2**16  # correlations held at a time: they stay in the processor's cache
MAX_GRAM_ATOMS = 4096  # OMP keeps a Gram matrix of up to 128 MB
CALL_OPERATIONS = 10**10  # in one call of a kernel, during which Python cannot see an interrupt


def in_words(count: int) -> str:
    """Format a count, which may be too large for a float."""
    return f"{count:,}" if count < 10**9 else f"{Decimal(count):.2e}"
