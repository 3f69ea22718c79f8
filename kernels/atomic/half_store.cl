// Clang 22 declares atomic_store for half with an atomic value. Beside the right overloads in
// c11.cl, calls of these would be ambiguous.
#include "atomic/forms.h"

#define DEFINE_STORE(space, T)                                                                     \
    DEFINE_FORMS(void, atomic_store, (OBJECT(space, T), atomic_##T value), (object, *(T *)&value), \
                 __atomic_store_n(BITS_OF(space, T, object), TO_BITS(T, *(T *)&value), order))
EACH_SHARED_SPACE(DEFINE_STORE, half)
