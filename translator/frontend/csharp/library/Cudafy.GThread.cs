namespace Cudafy
{
    /// The running thread. It holds nothing, so it is dropped from every parameter list.
    public class GThread
    {
        /// The thread's position in its block.
        [Special] public extern dim3 threadIdx { get; }
        /// The block's position in the grid.
        [Special] public extern dim3 blockIdx { get; }
        [Special] public extern dim3 blockDim { get; }
        [Special] public extern dim3 gridDim { get; }
        [Inline] public int warpSize => 32;

        [Inline] public int get_local_id(int dimension) => dimension == 0 ? threadIdx.x : dimension == 1 ? threadIdx.y : threadIdx.z;
        [Inline] public int get_group_id(int dimension) => dimension == 0 ? blockIdx.x : dimension == 1 ? blockIdx.y : blockIdx.z;
        [Inline] public int get_local_size(int dimension) => dimension == 0 ? blockDim.x : dimension == 1 ? blockDim.y : blockDim.z;
        [Inline] public int get_num_groups(int dimension) => dimension == 0 ? gridDim.x : dimension == 1 ? gridDim.y : gridDim.z;
        [Inline] public int get_global_id(int dimension) => get_group_id(dimension) * get_local_size(dimension) + get_local_id(dimension);
        [Inline] public int get_global_size(int dimension) => get_local_size(dimension) * get_num_groups(dimension);

        [Intrinsic("barrier")] public extern void SyncThreads();
        [Intrinsic("barrier_count")] public extern int SyncThreadsCount(bool predicate);

        [Inline] public bool Any(bool predicate) => VoteAny(ActiveMask(), predicate);
        [Inline] public bool All(bool predicate) => VoteAll(ActiveMask(), predicate);
        [Inline] public int Ballot(bool predicate) => (int)VoteBallot(ActiveMask(), predicate);

        /// The block's shared memory. The sizes are constants, and the name is not used.
        [Special] public extern T[] AllocateShared<T>(string varName, int x);
        [Special] public extern T[,] AllocateShared<T>(string varName, int x, int y);
        [Special] public extern T[,,] AllocateShared<T>(string varName, int x, int y, int z);

        /// Pastes CUDA C++ into the output. `{0}` stands for the first argument.
        [Variadic] public static extern void InsertCode(string text, params object[] args);

        [Intrinsic("active_mask")] static extern uint ActiveMask();
        [Intrinsic("vote_any")] static extern bool VoteAny(uint mask, bool predicate);
        [Intrinsic("vote_all")] static extern bool VoteAll(uint mask, bool predicate);
        [Intrinsic("ballot")] static extern uint VoteBallot(uint mask, bool predicate);
    }
}
