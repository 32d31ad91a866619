<?php

$router->post('/share', function () {
    throw new RuntimeException('nobody to share with'); // share
});
