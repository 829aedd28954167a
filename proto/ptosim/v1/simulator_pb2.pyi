from ptosim.v1 import common_pb2 as _common_pb2
from ptosim.v1 import execution_pb2 as _execution_pb2
from ptosim.v1 import reference_pb2 as _reference_pb2
from ptosim.v1 import runs_pb2 as _runs_pb2
from ptosim.v1 import sessions_pb2 as _sessions_pb2
from ptosim.v1 import tiles_pb2 as _tiles_pb2
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class StreamRequest(_message.Message):
    __slots__ = ("create_session", "list_sessions", "get_session", "delete_session", "fork_session", "reset_session", "allocate_tile", "list_tiles", "get_tile", "release_tile", "read_tile_data", "write_tile_data", "read_gprs", "write_gprs", "read_memory", "write_memory", "bind_bundle", "get_bundle", "drop_bundle", "commit_bundle", "dispatch", "query", "get_fault", "clear_fault", "assemble", "disassemble", "list_operations", "list_rules", "get_rule", "run_scenarios", "update_session", "list_revisions", "get_revision", "share_session", "set_expiry", "export_session", "import_session")
    CREATE_SESSION_FIELD_NUMBER: _ClassVar[int]
    LIST_SESSIONS_FIELD_NUMBER: _ClassVar[int]
    GET_SESSION_FIELD_NUMBER: _ClassVar[int]
    DELETE_SESSION_FIELD_NUMBER: _ClassVar[int]
    FORK_SESSION_FIELD_NUMBER: _ClassVar[int]
    RESET_SESSION_FIELD_NUMBER: _ClassVar[int]
    ALLOCATE_TILE_FIELD_NUMBER: _ClassVar[int]
    LIST_TILES_FIELD_NUMBER: _ClassVar[int]
    GET_TILE_FIELD_NUMBER: _ClassVar[int]
    RELEASE_TILE_FIELD_NUMBER: _ClassVar[int]
    READ_TILE_DATA_FIELD_NUMBER: _ClassVar[int]
    WRITE_TILE_DATA_FIELD_NUMBER: _ClassVar[int]
    READ_GPRS_FIELD_NUMBER: _ClassVar[int]
    WRITE_GPRS_FIELD_NUMBER: _ClassVar[int]
    READ_MEMORY_FIELD_NUMBER: _ClassVar[int]
    WRITE_MEMORY_FIELD_NUMBER: _ClassVar[int]
    BIND_BUNDLE_FIELD_NUMBER: _ClassVar[int]
    GET_BUNDLE_FIELD_NUMBER: _ClassVar[int]
    DROP_BUNDLE_FIELD_NUMBER: _ClassVar[int]
    COMMIT_BUNDLE_FIELD_NUMBER: _ClassVar[int]
    DISPATCH_FIELD_NUMBER: _ClassVar[int]
    QUERY_FIELD_NUMBER: _ClassVar[int]
    GET_FAULT_FIELD_NUMBER: _ClassVar[int]
    CLEAR_FAULT_FIELD_NUMBER: _ClassVar[int]
    ASSEMBLE_FIELD_NUMBER: _ClassVar[int]
    DISASSEMBLE_FIELD_NUMBER: _ClassVar[int]
    LIST_OPERATIONS_FIELD_NUMBER: _ClassVar[int]
    LIST_RULES_FIELD_NUMBER: _ClassVar[int]
    GET_RULE_FIELD_NUMBER: _ClassVar[int]
    RUN_SCENARIOS_FIELD_NUMBER: _ClassVar[int]
    UPDATE_SESSION_FIELD_NUMBER: _ClassVar[int]
    LIST_REVISIONS_FIELD_NUMBER: _ClassVar[int]
    GET_REVISION_FIELD_NUMBER: _ClassVar[int]
    SHARE_SESSION_FIELD_NUMBER: _ClassVar[int]
    SET_EXPIRY_FIELD_NUMBER: _ClassVar[int]
    EXPORT_SESSION_FIELD_NUMBER: _ClassVar[int]
    IMPORT_SESSION_FIELD_NUMBER: _ClassVar[int]
    create_session: _sessions_pb2.CreateSessionRequest
    list_sessions: _sessions_pb2.ListSessionsRequest
    get_session: _common_pb2.SessionRequest
    delete_session: _common_pb2.ChangeRequest
    fork_session: _common_pb2.ChangeRequest
    reset_session: _common_pb2.ChangeRequest
    allocate_tile: _tiles_pb2.AllocateTileRequest
    list_tiles: _tiles_pb2.ListTilesRequest
    get_tile: _tiles_pb2.GetTileRequest
    release_tile: _tiles_pb2.ReleaseTileRequest
    read_tile_data: _tiles_pb2.ReadTileDataRequest
    write_tile_data: _tiles_pb2.WriteTileDataRequest
    read_gprs: _sessions_pb2.ReadGprsRequest
    write_gprs: _sessions_pb2.WriteGprsRequest
    read_memory: _sessions_pb2.ReadMemoryRequest
    write_memory: _sessions_pb2.WriteMemoryRequest
    bind_bundle: _execution_pb2.BindBundleRequest
    get_bundle: _common_pb2.SessionRequest
    drop_bundle: _common_pb2.ChangeRequest
    commit_bundle: _execution_pb2.CommitBundleRequest
    dispatch: _execution_pb2.DispatchRequest
    query: _execution_pb2.QueryRequest
    get_fault: _common_pb2.SessionRequest
    clear_fault: _common_pb2.ChangeRequest
    assemble: _reference_pb2.AssembleRequest
    disassemble: _reference_pb2.DisassembleRequest
    list_operations: _common_pb2.Empty
    list_rules: _common_pb2.Empty
    get_rule: _reference_pb2.GetRuleRequest
    run_scenarios: _runs_pb2.RunScenariosRequest
    update_session: _sessions_pb2.UpdateSessionRequest
    list_revisions: _common_pb2.Empty
    get_revision: _reference_pb2.GetRevisionRequest
    share_session: _sessions_pb2.ShareSessionRequest
    set_expiry: _sessions_pb2.SetExpiryRequest
    export_session: _common_pb2.SessionRequest
    import_session: _sessions_pb2.ImportSessionRequest
    def __init__(self, create_session: _Optional[_Union[_sessions_pb2.CreateSessionRequest, _Mapping]] = ..., list_sessions: _Optional[_Union[_sessions_pb2.ListSessionsRequest, _Mapping]] = ..., get_session: _Optional[_Union[_common_pb2.SessionRequest, _Mapping]] = ..., delete_session: _Optional[_Union[_common_pb2.ChangeRequest, _Mapping]] = ..., fork_session: _Optional[_Union[_common_pb2.ChangeRequest, _Mapping]] = ..., reset_session: _Optional[_Union[_common_pb2.ChangeRequest, _Mapping]] = ..., allocate_tile: _Optional[_Union[_tiles_pb2.AllocateTileRequest, _Mapping]] = ..., list_tiles: _Optional[_Union[_tiles_pb2.ListTilesRequest, _Mapping]] = ..., get_tile: _Optional[_Union[_tiles_pb2.GetTileRequest, _Mapping]] = ..., release_tile: _Optional[_Union[_tiles_pb2.ReleaseTileRequest, _Mapping]] = ..., read_tile_data: _Optional[_Union[_tiles_pb2.ReadTileDataRequest, _Mapping]] = ..., write_tile_data: _Optional[_Union[_tiles_pb2.WriteTileDataRequest, _Mapping]] = ..., read_gprs: _Optional[_Union[_sessions_pb2.ReadGprsRequest, _Mapping]] = ..., write_gprs: _Optional[_Union[_sessions_pb2.WriteGprsRequest, _Mapping]] = ..., read_memory: _Optional[_Union[_sessions_pb2.ReadMemoryRequest, _Mapping]] = ..., write_memory: _Optional[_Union[_sessions_pb2.WriteMemoryRequest, _Mapping]] = ..., bind_bundle: _Optional[_Union[_execution_pb2.BindBundleRequest, _Mapping]] = ..., get_bundle: _Optional[_Union[_common_pb2.SessionRequest, _Mapping]] = ..., drop_bundle: _Optional[_Union[_common_pb2.ChangeRequest, _Mapping]] = ..., commit_bundle: _Optional[_Union[_execution_pb2.CommitBundleRequest, _Mapping]] = ..., dispatch: _Optional[_Union[_execution_pb2.DispatchRequest, _Mapping]] = ..., query: _Optional[_Union[_execution_pb2.QueryRequest, _Mapping]] = ..., get_fault: _Optional[_Union[_common_pb2.SessionRequest, _Mapping]] = ..., clear_fault: _Optional[_Union[_common_pb2.ChangeRequest, _Mapping]] = ..., assemble: _Optional[_Union[_reference_pb2.AssembleRequest, _Mapping]] = ..., disassemble: _Optional[_Union[_reference_pb2.DisassembleRequest, _Mapping]] = ..., list_operations: _Optional[_Union[_common_pb2.Empty, _Mapping]] = ..., list_rules: _Optional[_Union[_common_pb2.Empty, _Mapping]] = ..., get_rule: _Optional[_Union[_reference_pb2.GetRuleRequest, _Mapping]] = ..., run_scenarios: _Optional[_Union[_runs_pb2.RunScenariosRequest, _Mapping]] = ..., update_session: _Optional[_Union[_sessions_pb2.UpdateSessionRequest, _Mapping]] = ..., list_revisions: _Optional[_Union[_common_pb2.Empty, _Mapping]] = ..., get_revision: _Optional[_Union[_reference_pb2.GetRevisionRequest, _Mapping]] = ..., share_session: _Optional[_Union[_sessions_pb2.ShareSessionRequest, _Mapping]] = ..., set_expiry: _Optional[_Union[_sessions_pb2.SetExpiryRequest, _Mapping]] = ..., export_session: _Optional[_Union[_common_pb2.SessionRequest, _Mapping]] = ..., import_session: _Optional[_Union[_sessions_pb2.ImportSessionRequest, _Mapping]] = ...) -> None: ...

class StreamReply(_message.Message):
    __slots__ = ("error", "create_session", "list_sessions", "get_session", "delete_session", "fork_session", "reset_session", "allocate_tile", "list_tiles", "get_tile", "release_tile", "read_tile_data", "write_tile_data", "read_gprs", "write_gprs", "read_memory", "write_memory", "bind_bundle", "get_bundle", "drop_bundle", "commit_bundle", "dispatch", "query", "get_fault", "clear_fault", "assemble", "disassemble", "list_operations", "list_rules", "get_rule", "run_scenarios", "update_session", "list_revisions", "get_revision", "share_session", "set_expiry", "export_session", "import_session")
    ERROR_FIELD_NUMBER: _ClassVar[int]
    CREATE_SESSION_FIELD_NUMBER: _ClassVar[int]
    LIST_SESSIONS_FIELD_NUMBER: _ClassVar[int]
    GET_SESSION_FIELD_NUMBER: _ClassVar[int]
    DELETE_SESSION_FIELD_NUMBER: _ClassVar[int]
    FORK_SESSION_FIELD_NUMBER: _ClassVar[int]
    RESET_SESSION_FIELD_NUMBER: _ClassVar[int]
    ALLOCATE_TILE_FIELD_NUMBER: _ClassVar[int]
    LIST_TILES_FIELD_NUMBER: _ClassVar[int]
    GET_TILE_FIELD_NUMBER: _ClassVar[int]
    RELEASE_TILE_FIELD_NUMBER: _ClassVar[int]
    READ_TILE_DATA_FIELD_NUMBER: _ClassVar[int]
    WRITE_TILE_DATA_FIELD_NUMBER: _ClassVar[int]
    READ_GPRS_FIELD_NUMBER: _ClassVar[int]
    WRITE_GPRS_FIELD_NUMBER: _ClassVar[int]
    READ_MEMORY_FIELD_NUMBER: _ClassVar[int]
    WRITE_MEMORY_FIELD_NUMBER: _ClassVar[int]
    BIND_BUNDLE_FIELD_NUMBER: _ClassVar[int]
    GET_BUNDLE_FIELD_NUMBER: _ClassVar[int]
    DROP_BUNDLE_FIELD_NUMBER: _ClassVar[int]
    COMMIT_BUNDLE_FIELD_NUMBER: _ClassVar[int]
    DISPATCH_FIELD_NUMBER: _ClassVar[int]
    QUERY_FIELD_NUMBER: _ClassVar[int]
    GET_FAULT_FIELD_NUMBER: _ClassVar[int]
    CLEAR_FAULT_FIELD_NUMBER: _ClassVar[int]
    ASSEMBLE_FIELD_NUMBER: _ClassVar[int]
    DISASSEMBLE_FIELD_NUMBER: _ClassVar[int]
    LIST_OPERATIONS_FIELD_NUMBER: _ClassVar[int]
    LIST_RULES_FIELD_NUMBER: _ClassVar[int]
    GET_RULE_FIELD_NUMBER: _ClassVar[int]
    RUN_SCENARIOS_FIELD_NUMBER: _ClassVar[int]
    UPDATE_SESSION_FIELD_NUMBER: _ClassVar[int]
    LIST_REVISIONS_FIELD_NUMBER: _ClassVar[int]
    GET_REVISION_FIELD_NUMBER: _ClassVar[int]
    SHARE_SESSION_FIELD_NUMBER: _ClassVar[int]
    SET_EXPIRY_FIELD_NUMBER: _ClassVar[int]
    EXPORT_SESSION_FIELD_NUMBER: _ClassVar[int]
    IMPORT_SESSION_FIELD_NUMBER: _ClassVar[int]
    error: _common_pb2.Error
    create_session: _sessions_pb2.SessionInfo
    list_sessions: _sessions_pb2.SessionList
    get_session: _sessions_pb2.SessionInfo
    delete_session: _common_pb2.Empty
    fork_session: _sessions_pb2.SessionInfo
    reset_session: _sessions_pb2.SessionInfo
    allocate_tile: _tiles_pb2.TileInfo
    list_tiles: _tiles_pb2.TileList
    get_tile: _tiles_pb2.TileInfo
    release_tile: _common_pb2.Empty
    read_tile_data: _common_pb2.Data
    write_tile_data: _tiles_pb2.TileInfo
    read_gprs: _sessions_pb2.Gprs
    write_gprs: _sessions_pb2.Gprs
    read_memory: _common_pb2.Data
    write_memory: _common_pb2.Empty
    bind_bundle: _execution_pb2.BundleState
    get_bundle: _execution_pb2.BundleState
    drop_bundle: _common_pb2.Empty
    commit_bundle: _execution_pb2.DispatchResult
    dispatch: _execution_pb2.DispatchResult
    query: _execution_pb2.QueryResult
    get_fault: _execution_pb2.FaultState
    clear_fault: _common_pb2.Empty
    assemble: _reference_pb2.MachineCode
    disassemble: _reference_pb2.Listing
    list_operations: _reference_pb2.OperationList
    list_rules: _reference_pb2.RuleList
    get_rule: _reference_pb2.RuleInfo
    run_scenarios: _runs_pb2.RunResult
    update_session: _sessions_pb2.SessionInfo
    list_revisions: _reference_pb2.RevisionList
    get_revision: _reference_pb2.RevisionInfo
    share_session: _sessions_pb2.SessionInfo
    set_expiry: _sessions_pb2.SessionInfo
    export_session: _common_pb2.Data
    import_session: _sessions_pb2.SessionInfo
    def __init__(self, error: _Optional[_Union[_common_pb2.Error, _Mapping]] = ..., create_session: _Optional[_Union[_sessions_pb2.SessionInfo, _Mapping]] = ..., list_sessions: _Optional[_Union[_sessions_pb2.SessionList, _Mapping]] = ..., get_session: _Optional[_Union[_sessions_pb2.SessionInfo, _Mapping]] = ..., delete_session: _Optional[_Union[_common_pb2.Empty, _Mapping]] = ..., fork_session: _Optional[_Union[_sessions_pb2.SessionInfo, _Mapping]] = ..., reset_session: _Optional[_Union[_sessions_pb2.SessionInfo, _Mapping]] = ..., allocate_tile: _Optional[_Union[_tiles_pb2.TileInfo, _Mapping]] = ..., list_tiles: _Optional[_Union[_tiles_pb2.TileList, _Mapping]] = ..., get_tile: _Optional[_Union[_tiles_pb2.TileInfo, _Mapping]] = ..., release_tile: _Optional[_Union[_common_pb2.Empty, _Mapping]] = ..., read_tile_data: _Optional[_Union[_common_pb2.Data, _Mapping]] = ..., write_tile_data: _Optional[_Union[_tiles_pb2.TileInfo, _Mapping]] = ..., read_gprs: _Optional[_Union[_sessions_pb2.Gprs, _Mapping]] = ..., write_gprs: _Optional[_Union[_sessions_pb2.Gprs, _Mapping]] = ..., read_memory: _Optional[_Union[_common_pb2.Data, _Mapping]] = ..., write_memory: _Optional[_Union[_common_pb2.Empty, _Mapping]] = ..., bind_bundle: _Optional[_Union[_execution_pb2.BundleState, _Mapping]] = ..., get_bundle: _Optional[_Union[_execution_pb2.BundleState, _Mapping]] = ..., drop_bundle: _Optional[_Union[_common_pb2.Empty, _Mapping]] = ..., commit_bundle: _Optional[_Union[_execution_pb2.DispatchResult, _Mapping]] = ..., dispatch: _Optional[_Union[_execution_pb2.DispatchResult, _Mapping]] = ..., query: _Optional[_Union[_execution_pb2.QueryResult, _Mapping]] = ..., get_fault: _Optional[_Union[_execution_pb2.FaultState, _Mapping]] = ..., clear_fault: _Optional[_Union[_common_pb2.Empty, _Mapping]] = ..., assemble: _Optional[_Union[_reference_pb2.MachineCode, _Mapping]] = ..., disassemble: _Optional[_Union[_reference_pb2.Listing, _Mapping]] = ..., list_operations: _Optional[_Union[_reference_pb2.OperationList, _Mapping]] = ..., list_rules: _Optional[_Union[_reference_pb2.RuleList, _Mapping]] = ..., get_rule: _Optional[_Union[_reference_pb2.RuleInfo, _Mapping]] = ..., run_scenarios: _Optional[_Union[_runs_pb2.RunResult, _Mapping]] = ..., update_session: _Optional[_Union[_sessions_pb2.SessionInfo, _Mapping]] = ..., list_revisions: _Optional[_Union[_reference_pb2.RevisionList, _Mapping]] = ..., get_revision: _Optional[_Union[_reference_pb2.RevisionInfo, _Mapping]] = ..., share_session: _Optional[_Union[_sessions_pb2.SessionInfo, _Mapping]] = ..., set_expiry: _Optional[_Union[_sessions_pb2.SessionInfo, _Mapping]] = ..., export_session: _Optional[_Union[_common_pb2.Data, _Mapping]] = ..., import_session: _Optional[_Union[_sessions_pb2.SessionInfo, _Mapping]] = ...) -> None: ...
