package duet.transport.rpc;

/** A message that asks for a reply of type R. It travels as JSON under its class's simple name. */
public interface Call<R> {
    Class<R> replyType();

    /** A call whose reply only says that it is done. */
    interface Order extends Call<Done> {
        @Override
        default Class<Done> replyType() {
            return Done.class;
        }
    }

    /** The empty reply. */
    record Done() {}
}
