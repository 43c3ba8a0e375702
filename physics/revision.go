package physics

// Revision rises with every release whose results differ from the last one's,
// by however little. Input recordings and lockstep peers compare it. Stored
// recordings must still play, so the old results are kept too: see docs/recordings.md.
const Revision = 1
