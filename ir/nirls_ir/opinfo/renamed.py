"""Opcodes that Mesa has known under two names. Descriptions and meanings are kept under one of them."""

RENAMED_OPCODES = {
    "fne": "fneu",
    "fne32": "fneu32",
    "umul_low": "umul_16x16",
    "interleave_agx": "interleave",
    "fsat_signed_mali": "fsat_signed",
    "fclamp_pos_mali": "fclamp_pos",
    "fsin_amd": "fsin_normalized_2_pi",
    "fcos_amd": "fcos_normalized_2_pi",
    "cube_r600": "cube_amd",
    "cube_face_coord_amd": "cube_face_coord",
    "cube_face_index_amd": "cube_face_index",
    **{
        f"fdot_replicated{num_components}": f"fdot{num_components}_replicated" for num_components in (2, 3, 4)
    },
    **{f"{name}_4x8_vc4": f"{name}_4x8" for name in ("usadd", "ussub", "umin", "umax", "umul_unorm")},
}
