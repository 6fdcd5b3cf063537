# How much of the default rig's studio a metallic-roughness surface reflects, with one point in each lane.
#
# The studio is there for what has nothing else to show: metal, glass and polish. Its panels stand where the rig's lamps
# do, so the sheen of a matte dielectric would take their light twice, and black cloth would be grey. That sheen
# therefore sees less of the studio as its lobe widens, until at α = 1 it has only the lamps, as a Phong highlight does.

from core.vector cimport splat, vf


cdef inline vf blind_to_studio(vf metallic, vf transmission, vf roughness, vf sheen) noexcept nogil:
    """The part of the glossy lobe's albedo that does not see it. `sheen` is that albedo for a dielectric."""
    return (splat(1) - metallic) * (splat(1) - transmission) * (roughness * roughness) * sheen
