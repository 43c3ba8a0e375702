package physics

// Revision rises with every release whose results differ from the last one's,
// by however little. Input recordings and lockstep peers compare it.
const Revision = 1
