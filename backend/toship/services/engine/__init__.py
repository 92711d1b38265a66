"""Has workers compute what requests ask for, and keeps the results.

A *spec* describes one computation whole: its parameters, the hashes of its inputs, and the code that is to run. Its
own hash is the *key* under which its *result* is stored. Other data or other code gives another key, so a stored
result is never stale and nothing is invalidated. A *fingerprint* names code in a spec: a hash of the modules that the
computation imports, with the versions of their libraries.

A *plan* is a function that answers a request. It reads the project's current uploads, writes the specs that it needs,
and asks a *work* for their results. A *task* is a spec with a label and a queue, as a plan hands it over. What comes
back is an *outcome*: ready, pending or failed. A plan with pending outcomes gives a partial *answer*, and is run again
when they are ready.

A *job* is the row that is written for a pending task. A *worker* is a process that takes jobs. It holds each under a
*lease*, which its heartbeats renew, and reads what the spec names through its *inputs*. An *offer* is a worker's word
on one learned metric: the model that it has loaded, or why it has none.

*Statistics* are the result of scoring one output with one metric: numbers for each segment that add up to a score.
Most other results are *analyses*, which start from statistics and from uploaded scores.
"""
