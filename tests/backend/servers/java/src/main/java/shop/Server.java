package shop;

import com.sun.net.httpserver.HttpServer;
import java.net.InetSocketAddress;
import java.util.logging.Level;
import java.util.logging.Logger;

public class Server {
    static int guests() {
        return Integer.parseInt("many"); // share
    }

    public static void main(String[] args) throws Exception {
        var server = HttpServer.create(new InetSocketAddress("127.0.0.1", Integer.parseInt(System.getenv("PORT"))), 0);
        server.createContext("/share", exchange -> {
            try {
                guests();
            } catch (RuntimeException error) {
                Logger.getLogger("shop").log(Level.SEVERE, "Request failed", new IllegalStateException("wrapped", error));
                exchange.sendResponseHeaders(500, -1);
            }
        });
        server.start();
    }
}
