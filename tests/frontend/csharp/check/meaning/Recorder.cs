// Every kernel in this folder is launched on one thread with `one` = 1, and records what it computes.
public struct Recorder
{
    double[] values;
    int count;

    public Recorder(double[] values) { this.values = values; count = 0; }
    public void Add(double value) { values[count++] = value; }
    public void Add(bool value) { Add(value ? 1 : 0); }
}
