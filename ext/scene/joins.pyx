"""The integer work of raster/scene/topology.py, which says what the arrays mean and has indices that are in range."""

import numpy as np

from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport qsort

from core.memory cimport claim, claim_zeroed, release, require

cimport cython


cdef enum:
    SHORT_RUN = 32  # up to this, sorting by insertion is quicker
    FACES_ON_AN_EDGE = 8  # two faces, their twins and a duplicate of each; a face is not joined to any further off


cdef int compare_items(const void* first, const void* second) noexcept nogil:
    cdef uint64_t a = (<const uint64_t*> first)[0], b = (<const uint64_t*> second)[0]
    return (a > b) - (a < b)


cdef inline void sort_items(uint64_t* items, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t i, place
    cdef uint64_t item
    if count > SHORT_RUN:
        qsort(items, count, sizeof(uint64_t), compare_items)
        return
    for i in range(1, count):
        item, place = items[i], i
        while place and items[place - 1] > item:
            items[place] = items[place - 1]
            place -= 1
        items[place] = item


@cython.final
cdef class Buckets:
    """A counting sort: count each bucket's items in `cursors`, `lay_out`, `add` them in any order, and `sort`."""

    def __cinit__(self, Py_ssize_t count):
        self.count, self.cursors = count, <uint32_t*> claim_zeroed(&self.cursor_memory, count * sizeof(uint32_t))

    def __dealloc__(self):
        release(&self.cursor_memory)
        release(&self.item_memory)

    cdef Py_ssize_t lay_out(self) except -1:
        """Returns how many items there are."""
        cdef Py_ssize_t bucket, total = 0
        for bucket in range(self.count):
            self.cursors[bucket], total = total, total + self.cursors[bucket]
        self.items = <uint64_t*> claim(&self.item_memory, total * sizeof(uint64_t))
        return total

    cdef void add(self, Py_ssize_t bucket, uint64_t item) noexcept nogil:
        self.items[self.cursors[bucket]] = item
        self.cursors[bucket] += 1

    cdef Py_ssize_t start(self, Py_ssize_t bucket) noexcept nogil:
        return self.cursors[bucket - 1] if bucket else 0

    cdef void sort(self) noexcept nogil:
        cdef Py_ssize_t bucket
        for bucket in range(self.count):
            sort_items(self.items + self.start(bucket), self.cursors[bucket] - self.start(bucket))


cdef inline int corner_after(int corner) noexcept nogil:
    return corner + 1 if corner < 2 else 0


cdef inline int corner_before(int corner) noexcept nogil:
    return corner - 1 if corner else 2


cdef inline int first_corner(int32_t a, int32_t b, int32_t c) noexcept nogil:
    """The one at the least vertex. Of two there, it is the one that the other follows."""
    cdef int32_t least = min(a, b, c)
    return ((b == least) & (a != least)) + 2 * ((c == least) & (b != least))


def standard_order(const int32_t[:, ::1] faces not None, Py_ssize_t vertex_count):
    """The (3,F) corners, the given number of each face, and by that number, which of its corners comes first."""
    require(faces.shape[1] == 3, "faces")
    cdef Py_ssize_t face, vertex, i, j, end, count = faces.shape[0]
    results = np.empty((3, count), np.intp), np.empty(count, np.intp), np.empty(count, np.uint8)
    cdef Py_ssize_t[:, ::1] corners = results[0]
    cdef Py_ssize_t[::1] order = results[1]
    cdef uint8_t[::1] first = results[2]
    cdef Buckets by_least = Buckets(vertex_count)
    with nogil:
        for face in range(count):
            first[face] = first_corner(faces[face, 0], faces[face, 1], faces[face, 2])
            by_least.cursors[faces[face, first[face]]] += 1
    by_least.lay_out()
    cdef uint64_t* items = by_least.items
    with nogil:
        for face in range(count):
            by_least.add(faces[face, first[face]], item_of(faces[face, corner_after(first[face])], face))
        by_least.sort()
        i = 0
        for vertex in range(vertex_count):
            while i < by_least.cursors[vertex]:  # the faces that share a second corner too go by their third
                end = i + 1
                while end < by_least.cursors[vertex] and key_of(items[end]) == key_of(items[i]):
                    end += 1
                for j in range(i, end):
                    face, corners[0, j], corners[1, j] = number_of(items[j]), vertex, key_of(items[j])
                    items[j] = item_of(faces[face, corner_before(first[face])], face)
                sort_items(items + i, end - i)
                i = end
        for i in range(count):
            corners[2, i], order[i] = key_of(items[i]), number_of(items[i])
    return results


@cython.final
cdef class Pairing:
    """Of the half-edges that have an end among some slots, or with None of all, which are listed by their ends."""

    cdef const Py_ssize_t[:, ::1] slots
    cdef Buckets by_lesser
    cdef Py_ssize_t count, edge_count, twin_count
    cdef Py_ssize_t[:, ::1] halves, faces, ends
    cdef Py_ssize_t[::1] twins
    cdef uint8_t[::1] flipped, unpaired

    def __cinit__(self, const Py_ssize_t[:, ::1] slots not None, Py_ssize_t slot_count, const uint8_t[::1] among):
        require(slots.shape[0] == 3 and (among is None or among.shape[0] == slot_count), "slots")
        cdef Py_ssize_t face, start, end, count = slots.shape[1]
        cdef Buckets by_lesser = Buckets(slot_count)
        cdef uint8_t[::1] listed = np.empty(3 * count, np.uint8)
        cdef bint everywhere = among is None
        cdef int k
        self.slots, self.count, self.by_lesser, self.unpaired = slots, count, by_lesser, listed
        with nogil:
            for k in range(3):
                for face in range(count):
                    start, end = slots[k, face], slots[corner_after(k), face]
                    listed[k * count + face] = everywhere or among[start] or among[end]
                    by_lesser.cursors[min(start, end)] += listed[k * count + face]
        by_lesser.lay_out()
        with nogil:
            for k in range(3):
                for face in range(count):
                    if listed[k * count + face]:
                        start, end = slots[k, face], slots[corner_after(k), face]
                        by_lesser.add(min(start, end), item_of(max(start, end), k * count + face))
            by_lesser.sort()

    cdef inline void join(self, Py_ssize_t lesser, uint64_t one, uint64_t two, bint crowded, bint fill) noexcept nogil:
        """Two half-edges with the same ends."""
        cdef Py_ssize_t a = number_of(one), b = number_of(two), edge = self.edge_count
        cdef int j = (a >= self.count) + (a >= 2 * self.count), k = (b >= self.count) + (b >= 2 * self.count)
        cdef Py_ssize_t first = a - j * self.count, second = b - k * self.count
        cdef bint flipped = self.slots[j, first] == self.slots[k, second]
        if self.slots[corner_before(j), first] == self.slots[corner_before(k), second]:
            if fill and not flipped:
                self.twins[self.twin_count] = first
            self.twin_count += not flipped
        elif not (flipped and crowded):  # among more than two faces, only winding says which continues which
            if fill:
                self.halves[0, edge], self.faces[0, edge], self.ends[0, edge] = a, first, lesser
                self.halves[1, edge], self.faces[1, edge], self.ends[1, edge] = b, second, key_of(one)
                self.flipped[edge], self.unpaired[a], self.unpaired[b] = flipped, False, False
            self.edge_count += 1

    cdef void join_all(self, bint fill) noexcept nogil:
        """Neighbours in the list, then those that are two apart, and so on. Without `fill` they are only counted."""
        cdef const uint64_t* items = self.by_lesser.items
        cdef Py_ssize_t slot, i, start, end, key, step
        cdef bint more, crowded
        self.edge_count = self.twin_count = 0
        for step in range(1, FACES_ON_AN_EDGE):
            more = False
            for slot in range(self.by_lesser.count):
                start, end = self.by_lesser.start(slot), self.by_lesser.cursors[slot]
                for i in range(start, end - step):
                    key = key_of(items[i])
                    if key_of(items[i + step]) == key:
                        crowded = step > 1 or (i > start and key_of(items[i - 1]) == key)
                        crowded = crowded or (i + 2 < end and key_of(items[i + 2]) == key)
                        self.join(slot, items[i], items[i + step], crowded, fill)
                        more |= crowded
            if not more:
                return

    def edges(self):
        """The fields of a raster.scene.topology.Edges, by name."""
        with nogil:
            self.join_all(False)
        halves, faces, ends = np.empty((3, 2, self.edge_count), np.intp)
        flipped, twins = np.empty(self.edge_count, bool), np.empty(self.twin_count, np.intp)
        self.halves, self.faces, self.ends, self.flipped, self.twins = halves, faces, ends, flipped, twins
        with nogil:
            self.join_all(True)
        unpaired = self.unpaired.base.view(bool).nonzero()[0]
        return dict(halves=halves, faces=faces, ends=ends, flipped=flipped, open=unpaired, twins=twins)


cdef inline Py_ssize_t root_of(Py_ssize_t* parents, Py_ssize_t node) noexcept nogil:
    """Union-find, with path halving."""
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node


@cython.boundscheck(False)
def components(Py_ssize_t count, const Py_ssize_t[:] first not None, *others):
    """The least member of each node's connected component. Node `first[i]` is linked to item i of each of `others`."""
    result = np.arange(count, dtype=np.intp)
    cdef Py_ssize_t[::1] view = result
    cdef Py_ssize_t* parents = &view[0]
    cdef const Py_ssize_t[:] second
    cdef Py_ssize_t i, a, b
    for second in others:
        require(second is not None and second.shape[0] == first.shape[0], "an array of links")
        with nogil:
            for i in range(first.shape[0]):
                a, b = root_of(parents, first[i]), root_of(parents, second[i])
                parents[max(a, b)] = min(a, b)
    for i in range(count):  # a parent comes before its children
        parents[i] = parents[parents[i]]
    return result
