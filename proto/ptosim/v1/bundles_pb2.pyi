from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class BundleDataAttributes(_message.Message):
    __slots__ = ("data_type", "data_layout", "pad_value", "byte_id", "comparison_mode", "rounding_mode", "saturating", "canonicalize", "mask_inverted", "mask_zeroes")
    DATA_TYPE_FIELD_NUMBER: _ClassVar[int]
    DATA_LAYOUT_FIELD_NUMBER: _ClassVar[int]
    PAD_VALUE_FIELD_NUMBER: _ClassVar[int]
    BYTE_ID_FIELD_NUMBER: _ClassVar[int]
    COMPARISON_MODE_FIELD_NUMBER: _ClassVar[int]
    ROUNDING_MODE_FIELD_NUMBER: _ClassVar[int]
    SATURATING_FIELD_NUMBER: _ClassVar[int]
    CANONICALIZE_FIELD_NUMBER: _ClassVar[int]
    MASK_INVERTED_FIELD_NUMBER: _ClassVar[int]
    MASK_ZEROES_FIELD_NUMBER: _ClassVar[int]
    data_type: str
    data_layout: str
    pad_value: str
    byte_id: int
    comparison_mode: str
    rounding_mode: str
    saturating: bool
    canonicalize: bool
    mask_inverted: bool
    mask_zeroes: bool
    def __init__(self, data_type: _Optional[str] = ..., data_layout: _Optional[str] = ..., pad_value: _Optional[str] = ..., byte_id: _Optional[int] = ..., comparison_mode: _Optional[str] = ..., rounding_mode: _Optional[str] = ..., saturating: _Optional[bool] = ..., canonicalize: _Optional[bool] = ..., mask_inverted: _Optional[bool] = ..., mask_zeroes: _Optional[bool] = ...) -> None: ...

class BundleFixedPointAttributes(_message.Message):
    __slots__ = ("pre_quant_mode", "relu_mode", "group_n_code", "row_max_en", "group_max_en", "row_max_init", "max_abs_en", "trans_a", "trans_b", "c_scale_en")
    PRE_QUANT_MODE_FIELD_NUMBER: _ClassVar[int]
    RELU_MODE_FIELD_NUMBER: _ClassVar[int]
    GROUP_N_CODE_FIELD_NUMBER: _ClassVar[int]
    ROW_MAX_EN_FIELD_NUMBER: _ClassVar[int]
    GROUP_MAX_EN_FIELD_NUMBER: _ClassVar[int]
    ROW_MAX_INIT_FIELD_NUMBER: _ClassVar[int]
    MAX_ABS_EN_FIELD_NUMBER: _ClassVar[int]
    TRANS_A_FIELD_NUMBER: _ClassVar[int]
    TRANS_B_FIELD_NUMBER: _ClassVar[int]
    C_SCALE_EN_FIELD_NUMBER: _ClassVar[int]
    pre_quant_mode: int
    relu_mode: int
    group_n_code: int
    row_max_en: bool
    group_max_en: bool
    row_max_init: bool
    max_abs_en: bool
    trans_a: bool
    trans_b: bool
    c_scale_en: bool
    def __init__(self, pre_quant_mode: _Optional[int] = ..., relu_mode: _Optional[int] = ..., group_n_code: _Optional[int] = ..., row_max_en: _Optional[bool] = ..., group_max_en: _Optional[bool] = ..., row_max_init: _Optional[bool] = ..., max_abs_en: _Optional[bool] = ..., trans_a: _Optional[bool] = ..., trans_b: _Optional[bool] = ..., c_scale_en: _Optional[bool] = ...) -> None: ...

class BundleControlAttributes(_message.Message):
    __slots__ = ("trap_enabled", "atomic", "acquire", "release", "far", "dimension_reduction")
    TRAP_ENABLED_FIELD_NUMBER: _ClassVar[int]
    ATOMIC_FIELD_NUMBER: _ClassVar[int]
    ACQUIRE_FIELD_NUMBER: _ClassVar[int]
    RELEASE_FIELD_NUMBER: _ClassVar[int]
    FAR_FIELD_NUMBER: _ClassVar[int]
    DIMENSION_REDUCTION_FIELD_NUMBER: _ClassVar[int]
    trap_enabled: bool
    atomic: bool
    acquire: bool
    release: bool
    far: bool
    dimension_reduction: bool
    def __init__(self, trap_enabled: _Optional[bool] = ..., atomic: _Optional[bool] = ..., acquire: _Optional[bool] = ..., release: _Optional[bool] = ..., far: _Optional[bool] = ..., dimension_reduction: _Optional[bool] = ...) -> None: ...

class BundleHintAttributes(_message.Message):
    __slots__ = ("branch_valid", "branch_likely", "temperature", "prefetch_size")
    BRANCH_VALID_FIELD_NUMBER: _ClassVar[int]
    BRANCH_LIKELY_FIELD_NUMBER: _ClassVar[int]
    TEMPERATURE_FIELD_NUMBER: _ClassVar[int]
    PREFETCH_SIZE_FIELD_NUMBER: _ClassVar[int]
    branch_valid: bool
    branch_likely: bool
    temperature: int
    prefetch_size: int
    def __init__(self, branch_valid: _Optional[bool] = ..., branch_likely: _Optional[bool] = ..., temperature: _Optional[int] = ..., prefetch_size: _Optional[int] = ...) -> None: ...

class BundleDimension(_message.Message):
    __slots__ = ("gpr", "immediate")
    GPR_FIELD_NUMBER: _ClassVar[int]
    IMMEDIATE_FIELD_NUMBER: _ClassVar[int]
    gpr: str
    immediate: int
    def __init__(self, gpr: _Optional[str] = ..., immediate: _Optional[int] = ...) -> None: ...

class BundleSubview(_message.Message):
    __slots__ = ("size_code", "gpr", "immediate")
    SIZE_CODE_FIELD_NUMBER: _ClassVar[int]
    GPR_FIELD_NUMBER: _ClassVar[int]
    IMMEDIATE_FIELD_NUMBER: _ClassVar[int]
    size_code: int
    gpr: str
    immediate: int
    def __init__(self, size_code: _Optional[int] = ..., gpr: _Optional[str] = ..., immediate: _Optional[int] = ...) -> None: ...

class BundleAssemble(_message.Message):
    __slots__ = ("init", "last", "size_code", "gpr", "immediate")
    INIT_FIELD_NUMBER: _ClassVar[int]
    LAST_FIELD_NUMBER: _ClassVar[int]
    SIZE_CODE_FIELD_NUMBER: _ClassVar[int]
    GPR_FIELD_NUMBER: _ClassVar[int]
    IMMEDIATE_FIELD_NUMBER: _ClassVar[int]
    init: bool
    last: bool
    size_code: int
    gpr: str
    immediate: int
    def __init__(self, init: _Optional[bool] = ..., last: _Optional[bool] = ..., size_code: _Optional[int] = ..., gpr: _Optional[str] = ..., immediate: _Optional[int] = ...) -> None: ...

class BundleTileBinding(_message.Message):
    __slots__ = ("source0", "source1", "destination_hand", "destination_size", "pe_mask", "last", "source0_subview", "source1_subview", "assemble", "source0_last_use", "source1_last_use")
    SOURCE0_FIELD_NUMBER: _ClassVar[int]
    SOURCE1_FIELD_NUMBER: _ClassVar[int]
    DESTINATION_HAND_FIELD_NUMBER: _ClassVar[int]
    DESTINATION_SIZE_FIELD_NUMBER: _ClassVar[int]
    PE_MASK_FIELD_NUMBER: _ClassVar[int]
    LAST_FIELD_NUMBER: _ClassVar[int]
    SOURCE0_SUBVIEW_FIELD_NUMBER: _ClassVar[int]
    SOURCE1_SUBVIEW_FIELD_NUMBER: _ClassVar[int]
    ASSEMBLE_FIELD_NUMBER: _ClassVar[int]
    SOURCE0_LAST_USE_FIELD_NUMBER: _ClassVar[int]
    SOURCE1_LAST_USE_FIELD_NUMBER: _ClassVar[int]
    source0: str
    source1: str
    destination_hand: str
    destination_size: int
    pe_mask: int
    last: bool
    source0_subview: BundleSubview
    source1_subview: BundleSubview
    assemble: BundleAssemble
    source0_last_use: bool
    source1_last_use: bool
    def __init__(self, source0: _Optional[str] = ..., source1: _Optional[str] = ..., destination_hand: _Optional[str] = ..., destination_size: _Optional[int] = ..., pe_mask: _Optional[int] = ..., last: _Optional[bool] = ..., source0_subview: _Optional[_Union[BundleSubview, _Mapping]] = ..., source1_subview: _Optional[_Union[BundleSubview, _Mapping]] = ..., assemble: _Optional[_Union[BundleAssemble, _Mapping]] = ..., source0_last_use: _Optional[bool] = ..., source1_last_use: _Optional[bool] = ...) -> None: ...

class BundleSharedBinding(_message.Message):
    __slots__ = ("shared_id", "size_code", "pe_mask", "subview", "assemble", "last_use")
    SHARED_ID_FIELD_NUMBER: _ClassVar[int]
    SIZE_CODE_FIELD_NUMBER: _ClassVar[int]
    PE_MASK_FIELD_NUMBER: _ClassVar[int]
    SUBVIEW_FIELD_NUMBER: _ClassVar[int]
    ASSEMBLE_FIELD_NUMBER: _ClassVar[int]
    LAST_USE_FIELD_NUMBER: _ClassVar[int]
    shared_id: int
    size_code: int
    pe_mask: int
    subview: BundleSubview
    assemble: BundleAssemble
    last_use: bool
    def __init__(self, shared_id: _Optional[int] = ..., size_code: _Optional[int] = ..., pe_mask: _Optional[int] = ..., subview: _Optional[_Union[BundleSubview, _Mapping]] = ..., assemble: _Optional[_Union[BundleAssemble, _Mapping]] = ..., last_use: _Optional[bool] = ...) -> None: ...

class BundleScalarBinding(_message.Message):
    __slots__ = ("source0", "source1", "source2", "destination", "execution_mask")
    SOURCE0_FIELD_NUMBER: _ClassVar[int]
    SOURCE1_FIELD_NUMBER: _ClassVar[int]
    SOURCE2_FIELD_NUMBER: _ClassVar[int]
    DESTINATION_FIELD_NUMBER: _ClassVar[int]
    EXECUTION_MASK_FIELD_NUMBER: _ClassVar[int]
    source0: str
    source1: str
    source2: str
    destination: str
    execution_mask: bool
    def __init__(self, source0: _Optional[str] = ..., source1: _Optional[str] = ..., source2: _Optional[str] = ..., destination: _Optional[str] = ..., execution_mask: _Optional[bool] = ...) -> None: ...

class Bundle(_message.Message):
    __slots__ = ("op", "data_type", "data_attributes", "fixed_point_attributes", "control_attributes", "hint_attributes", "lb0", "lb1", "lb2", "tile_bindings", "shared_bindings", "scalar_binding", "second_scalar_binding")
    OP_FIELD_NUMBER: _ClassVar[int]
    DATA_TYPE_FIELD_NUMBER: _ClassVar[int]
    DATA_ATTRIBUTES_FIELD_NUMBER: _ClassVar[int]
    FIXED_POINT_ATTRIBUTES_FIELD_NUMBER: _ClassVar[int]
    CONTROL_ATTRIBUTES_FIELD_NUMBER: _ClassVar[int]
    HINT_ATTRIBUTES_FIELD_NUMBER: _ClassVar[int]
    LB0_FIELD_NUMBER: _ClassVar[int]
    LB1_FIELD_NUMBER: _ClassVar[int]
    LB2_FIELD_NUMBER: _ClassVar[int]
    TILE_BINDINGS_FIELD_NUMBER: _ClassVar[int]
    SHARED_BINDINGS_FIELD_NUMBER: _ClassVar[int]
    SCALAR_BINDING_FIELD_NUMBER: _ClassVar[int]
    SECOND_SCALAR_BINDING_FIELD_NUMBER: _ClassVar[int]
    op: str
    data_type: str
    data_attributes: BundleDataAttributes
    fixed_point_attributes: BundleFixedPointAttributes
    control_attributes: BundleControlAttributes
    hint_attributes: BundleHintAttributes
    lb0: BundleDimension
    lb1: BundleDimension
    lb2: BundleDimension
    tile_bindings: _containers.RepeatedCompositeFieldContainer[BundleTileBinding]
    shared_bindings: _containers.RepeatedCompositeFieldContainer[BundleSharedBinding]
    scalar_binding: BundleScalarBinding
    second_scalar_binding: BundleScalarBinding
    def __init__(self, op: _Optional[str] = ..., data_type: _Optional[str] = ..., data_attributes: _Optional[_Union[BundleDataAttributes, _Mapping]] = ..., fixed_point_attributes: _Optional[_Union[BundleFixedPointAttributes, _Mapping]] = ..., control_attributes: _Optional[_Union[BundleControlAttributes, _Mapping]] = ..., hint_attributes: _Optional[_Union[BundleHintAttributes, _Mapping]] = ..., lb0: _Optional[_Union[BundleDimension, _Mapping]] = ..., lb1: _Optional[_Union[BundleDimension, _Mapping]] = ..., lb2: _Optional[_Union[BundleDimension, _Mapping]] = ..., tile_bindings: _Optional[_Iterable[_Union[BundleTileBinding, _Mapping]]] = ..., shared_bindings: _Optional[_Iterable[_Union[BundleSharedBinding, _Mapping]]] = ..., scalar_binding: _Optional[_Union[BundleScalarBinding, _Mapping]] = ..., second_scalar_binding: _Optional[_Union[BundleScalarBinding, _Mapping]] = ...) -> None: ...
